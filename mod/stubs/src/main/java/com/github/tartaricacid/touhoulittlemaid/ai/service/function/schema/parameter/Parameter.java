package com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter;

/** Gson makes a JSON Schema of its fields. */
public abstract class Parameter {}
