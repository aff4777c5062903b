package maidlink.game;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a task needs, as clauses. The game's conditions are only hints for her screen: some are no needs, and many needs
 * have none. {@code conditions} has the result of each by its key, with null for one that could not be tested, and is
 * itself null if the game could not list them. While the task is not {@code enabled}, they are those for enabling it.
 */
public record Needs(String task, boolean enabled, Map<String, Boolean> conditions) {
    private static final String TLM = "touhou_little_maid:";
    public static final String BREED = TLM + "feed_animal";
    public static final String HONEY = TLM + "honey";
    public static final String SHEAR = TLM + "shears";

    /** What keeps her from working, such as {@code unmet: has_bow, has_arrow}. */
    public List<String> faults() {
        if (conditions == null) {
            return List.of("the game could not list the task's conditions");
        }
        Map<String, List<String>> keys = new LinkedHashMap<>();
        needed().forEach((key, met) -> {
            if (!Boolean.TRUE.equals(met)) {
                keys.computeIfAbsent(met == null ? "could not be tested" : "unmet", absent -> new ArrayList<>())
                        .add(key);
            }
        });
        List<String> clauses =
                new ArrayList<>(enabled ? List.of() : List.of("the game does not allow her this task now"));
        keys.forEach((verdict, each) -> clauses.add(verdict + ": " + String.join(", ", each)));
        return clauses;
    }

    private Map<String, Boolean> needed() {
        Map<String, Boolean> needed = new LinkedHashMap<>(conditions);
        switch (task) {
            case TLM + "attack" -> needed.remove("extinguisher"); // It only adds damage against creatures of fire.
            case BREED -> needed.remove("assault_weapon");
            case SHEAR -> needed.remove("has_bottle");
            case HONEY -> {
                if (is("has_bottle", true) || is("has_shears", true)) {
                    needed.keySet().removeAll(List.of("has_bottle", "has_shears"));
                } else if (is("has_bottle", false) && is("has_shears", false)) {
                    return Map.of("has_bottle_or_shears", false);
                }
            }
            default -> {}
        }
        return needed;
    }

    /** What her owner should know, although she can work. */
    public List<String> notes() {
        if (task.equals(BREED) && is("assault_weapon", true)) {
            return List.of("she holds a weapon, so she also kills animals when there are many");
        }
        return task.equals(HONEY) && is("has_bottle", true) && is("has_shears", false)
                ? List.of("she can fill bottles, and needs shears only for combs")
                : List.of();
    }

    /** No test of ours looks at the world around her, so it never says that all is well. */
    public String withoutFaults() {
        return task.equals(TLM + "idle") ? "she has no work to do" : "no fault found; not checked: " + unchecked();
    }

    private String unchecked() {
        return switch (task.startsWith(TLM) ? task.substring(TLM.length()) : "") {
            case "attack", "ranged_attack", "crossbow_attack", "danmaku_attack", "trident_attack" -> "enemies nearby";
            case "farm", "sugar_cane", "cocoa" -> "ripe crops nearby, seeds";
            case "melon" -> "ripe crops nearby";
            case "honey" -> "full hives nearby, room in her bag";
            case "grass" -> "grass nearby";
            case "snow" -> "snow nearby";
            case "feed" -> "food, a hungry owner nearby";
            case "shears" -> "woolly sheep nearby";
            case "milk" -> "grown cows nearby, room in her bag";
            case "torch" -> "dark ground nearby";
            case "feed_animal" -> "grown animals nearby, their food, the limit on their number";
            case "fishing" -> "a seat by water";
            case "extinguishing" -> "somebody on fire";
            case "board_games" -> "a game board nearby";
            default -> "what else the task needs";
        };
    }

    private boolean is(String key, boolean met) {
        return conditions != null && Boolean.valueOf(met).equals(conditions.get(key));
    }

    /** Why a maid whom the game does not let move cannot come or go. */
    public static String immobile(boolean sitting, boolean asleep) {
        return "She cannot move, since she is " + (sitting ? "sitting" : asleep ? "asleep" : "riding or leashed");
    }
}
