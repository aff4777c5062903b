package com.github.tartaricacid.touhoulittlemaid.ai.service.function.schema.parameter;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

public class ObjectParameter extends Parameter {
    public final Map<String, Object> properties = new LinkedHashMap<>();
    public final List<String> required = new ArrayList<>();
    public String type = "object";

    public static ObjectParameter create() {
        return new ObjectParameter();
    }
}
