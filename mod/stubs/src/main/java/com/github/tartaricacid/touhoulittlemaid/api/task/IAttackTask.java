package com.github.tartaricacid.touhoulittlemaid.api.task;

public interface IAttackTask extends IMaidTask {}
