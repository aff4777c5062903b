package com.github.tartaricacid.touhoulittlemaid.ai.agent.skill;

/** A skill of the knowledge type is a long text, from which the game has its own model draw an answer. */
public record SkillInstance(String name, String description, String body, boolean isKnowledgeType) {}
