package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillInstance;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.skill.SkillLoader;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import maidlink.game.Content;
import maidlink.text.Text;
import maidlink.wire.Code;
import maidlink.wire.Outcome;

/** The game's skills, which are texts that tell a model how to use an add-on's tools. */
final class Skills {
    static final String TOOL = "use_skill";

    private static final int DESCRIPTION_LENGTH = 200;

    private Map<String, SkillInstance> listed = Map.of();

    /** The game tells its model of the skills in her prompt. Ours learns of them from the tool's summary. */
    void list(Content.Builder<EntityMaid> content) {
        listed = readable();
        if (listed.isEmpty()) {
            return;
        }
        StringBuilder summary =
                new StringBuilder("Read a skill's instructions, when another tool says to call a skill.");
        listed.forEach((name, skill) ->
                summary.append("\n- " + name + ": " + Text.cut(skill.description(), DESCRIPTION_LENGTH)));
        Map<String, Object> name = Map.of("type", "string", "enum", List.copyOf(listed.keySet()));
        content.tool(
                TOOL,
                summary.toString(),
                Map.of("type", "object", "properties", Map.of("name", name), "required", List.of("name")));
    }

    /** Reloading the data packs reads them anew. */
    boolean changed() {
        return !readable().keySet().equals(listed.keySet());
    }

    Outcome read(Map<String, Object> args) {
        Map<String, SkillInstance> skills = readable();
        SkillInstance skill = skills.get(args.get("name"));
        return skill == null
                ? Outcome.rejected("There is no such skill. The skills are " + skills.keySet())
                : new Outcome(Code.OK, skill.body().strip());
    }

    /** A skill of the knowledge type is a whole book, from which the game has its own model draw an answer. */
    private static Map<String, SkillInstance> readable() {
        Map<String, SkillInstance> skills = new LinkedHashMap<>(SkillLoader.getAllSkills());
        skills.values().removeIf(skill -> skill.isKnowledgeType());
        return skills;
    }
}
