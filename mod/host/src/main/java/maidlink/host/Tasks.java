package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.api.task.FunctionCallSwitchResult;
import com.github.tartaricacid.touhoulittlemaid.api.task.IAttackTask;
import com.github.tartaricacid.touhoulittlemaid.api.task.IMaidTask;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.task.TaskManager;
import com.mojang.datafixers.util.Pair;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.minecraft.resources.ResourceLocation;

/** The game's tasks, and those of the Teahouse add-on. A task's hook puts its tool in her hand. */
final class Tasks {
    static final String TLM = "touhou_little_maid:";

    private static final String BREW_TEA = "teahouse:brew_tea";

    /** The game's keys, each with the item that meets it. A + marks one that she need not hold in her hand, and * is always met. */
    private static final Map<String, List<String>> CONDITIONS = Map.ofEntries(
            Map.entry("attack", List.of("assault_weapon:Iron Sword", "extinguisher:Extinguisher")),
            Map.entry("ranged_attack", List.of("has_bow:Bow", "has_arrow:+Arrow")),
            Map.entry("crossbow_attack", List.of("has_crossbow:Crossbow", "has_ammunition:+Arrow")),
            Map.entry("danmaku_attack", List.of("has_gohei:Hakurei Gohei")),
            Map.entry("trident_attack", List.of("has_trident:Trident")),
            Map.entry("honey", List.of("has_bottle:+Glass Bottle", "has_shears:Shears")),
            Map.entry("milk", List.of("has_bucket:+Bucket")),
            Map.entry("torch", List.of("has_torch:+Torch")),
            Map.entry("fishing", List.of("has_fishing_rod:Fishing Rod")),
            Map.entry("extinguishing", List.of("has_extinguisher:Extinguisher")),
            Map.entry("feed_animal", List.of("can_feed:*", "assault_weapon:Iron Sword")),
            Map.entry("melon", List.of("has_silk_touch:*")));

    static class Task implements IMaidTask {
        private final ResourceLocation id;
        private final String summary;
        private final String tool;

        Task(String id, String summary, String tool) {
            this.id = new ResourceLocation(id);
            this.summary = summary;
            this.tool = tool;
        }

        @Override
        public ResourceLocation getUid() {
            return id;
        }

        @Override
        public String getMaidActionSummary() {
            return summary;
        }

        @Override
        public List<Pair<String, Predicate<EntityMaid>>> getConditionDescription(EntityMaid maid) {
            return CONDITIONS.getOrDefault(id.text().replace(TLM, ""), List.of()).stream()
                    .map(condition -> condition.split(":"))
                    .map(parts -> new Pair<String, Predicate<EntityMaid>>(parts[0], each -> has(each, parts[1])))
                    .toList();
        }

        private static boolean has(EntityMaid maid, String wanted) {
            String item = wanted.replace("+", "");
            return item.equals("*")
                    || Things.holds(maid, item)
                    || wanted.startsWith("+") && Things.find(maid, item) >= 0;
        }

        @Override
        public FunctionCallSwitchResult onFunctionCallSwitch(EntityMaid maid) {
            if (tool == null) {
                return FunctionCallSwitchResult.OK;
            } else if (Things.holds(maid, tool)) {
                return FunctionCallSwitchResult.NO_CHANGE;
            } else if (Things.equip(maid, tool)) {
                return FunctionCallSwitchResult.OK;
            }
            boolean hasBottles = id.text().endsWith(":honey") && Things.find(maid, "Glass Bottle") >= 0;
            return hasBottles ? FunctionCallSwitchResult.PARTIAL_OK : FunctionCallSwitchResult.MISSING_REQUIRED_ITEM;
        }
    }

    private static final class Attack extends Task implements IAttackTask {
        Attack(String path, String weapon) {
            super(TLM + path, "Fight monsters. She needs this weapon: " + weapon, weapon);
        }
    }

    private Tasks() {}

    static void register() {
        add(new Task(TLM + "idle", "Do no work", null));
        add(new Attack("attack", "Iron Sword"));
        add(new Attack("ranged_attack", "Bow"));
        add(new Attack("crossbow_attack", "Crossbow"));
        add(new Attack("danmaku_attack", "Hakurei Gohei"));
        add(new Attack("trident_attack", "Trident"));
        for (String path : List.of("farm", "sugar_cane", "melon", "cocoa", "grass", "snow", "feed", "board_games")) {
            add(new Task(TLM + path, "Do the work called " + path, null));
        }
        for (String pathAndTool : List.of(
                "honey:Shears",
                "shears:Shears",
                "milk:Bucket",
                "torch:Torch",
                "fishing:Fishing Rod",
                "extinguishing:Extinguisher")) {
            String[] parts = pathAndTool.split(":");
            add(new Task(TLM + parts[0], "Do the work called " + parts[0] + ". She needs: " + parts[1], parts[1]));
        }
        add(new Attack("feed_animal", "Iron Sword"));
        add(new Task(BREW_TEA, "Brew tea for later. She needs a teapot", "Teapot"));
    }

    /** Replaces the whole list, as KubeJS does. */
    static void add(IMaidTask task) {
        TaskManager.index =
                Stream.concat(TaskManager.index.stream(), Stream.of(task)).toList();
    }

    static void work(EntityMaid maid) {
        String task = maid.task.getUid().text();
        if (task.equals(TLM + "farm")) {
            Things.add(maid, "Wheat", 1);
        } else if (task.equals(BREW_TEA) && Things.holds(maid, "Teapot")) {
            maid.cups = Math.min(maid.cups + 1, 8);
        }
    }
}
