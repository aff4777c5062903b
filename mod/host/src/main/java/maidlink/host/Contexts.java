package maidlink.host;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.ContextCategory;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.GameContextRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.IMaidContext;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import net.minecraft.world.entity.Entity;
import net.minecraft.world.entity.LivingEntity;
import net.minecraft.world.entity.schedule.Activity;
import net.minecraft.world.item.ItemStack;

/** The game's context items, with its keys and labels, and one of the Teahouse add-on. They format as the game's do. */
final class Contexts {
    /** Every item by its key, in the register's order. */
    static final Map<String, Item> ITEMS = new LinkedHashMap<>();

    /** Each call of a getter takes at least this long. */
    static long slowNanos;

    static final class Item implements IMaidContext {
        final String category;
        final Function<EntityMaid, String> getter;
        long calls;

        private final String label;

        Item(String category, String label, Function<EntityMaid, String> getter) {
            this.category = category;
            this.label = label;
            this.getter = getter;
        }

        @Override
        public String label() {
            return label;
        }

        @Override
        public String getValue(EntityMaid maid) {
            calls++;
            maid.level.server.checkThread();
            if (slowNanos > 0) {
                for (long until = System.nanoTime() + slowNanos; System.nanoTime() - until < 0; ) {
                    Thread.onSpinWait();
                }
            }
            return getter.apply(maid);
        }
    }

    private Contexts() {}

    static void register() {
        ContextCategory world = new ContextCategory("world", "The time, the weather and the place", true);
        add(world, "game_time", "Time", maid -> "%02d:%02d"
                .formatted(maid.level.hour(), maid.level.dayTime % 1000 / 16));
        add(world, "weather", "Weather", maid -> maid.level.dayTime / 6000 % 4 == 3 ? "Raining" : "Sunny");
        add(
                world,
                "dimension",
                "Dimension",
                maid -> maid.level == maid.level.server.levels.get(0) ? "Overworld" : "Nether");
        add(world, "biome", "Biome", maid -> "minecraft:" + (maid.x < 0 ? "plains" : "forest"));

        ContextCategory equipment = new ContextCategory("equipment", "What she holds, wears and carries", false);
        add(equipment, "mainhand_item", "Main-hand item", maid -> stack(maid.mainHand));
        add(equipment, "offhand_item", "Off-hand item", maid -> stack(maid.offHand));
        add(equipment, "inventory_items", "Backpack items", Contexts::backpack);
        add(equipment, "armor_items", "Equipped armor", maid -> stack("Leather Cap", 1));

        ContextCategory user = new ContextCategory("user", "What she calls her owner, and his health and gear", false);
        add(user, "user_name", "User name", maid -> "主人");
        add(user, "user_healthy", "User health", maid -> maid.getOwner() == null ? "" : health(maid.getOwner()));
        add(
                user,
                "user_mainhand",
                "User main-hand item",
                maid -> stack(maid.getOwner() == null ? null : "Iron Pickaxe", 1));
        add(user, "user_armor", "User equipped armor", maid -> stack(null, 0));

        ContextCategory status = new ContextCategory("status", "Her health, posture, schedule and task", true);
        add(status, "healthy", "Self health", Contexts::health);
        add(status, "sleep_state", "Is sleeping", maid -> yesOrNo(maid.getScheduleDetail() == Activity.REST));
        add(status, "follow_state", "Is following", maid -> yesOrNo(maid.following));
        add(status, "sitting", "Sitting", maid -> yesOrNo(maid.sitting));
        add(status, "riding", "Is riding", maid -> "not");
        add(status, "schedule", "Schedule", maid -> maid.schedule.name());
        add(status, "activity", "Activity", maid -> maid.getScheduleDetail().name);
        add(status, "work_task", "Work task", maid -> maid.task.getUid().toString());

        add(
                new ContextCategory("effects", "The potion effects on her", false),
                "effects",
                "Self effects",
                maid -> "None");

        ContextCategory position = new ContextCategory("position", "Where she and her owner are, and the light", false);
        add(position, "self_position", "Self position (x, y, z)", Contexts::place);
        add(position, "user_position", "User position (x, y, z)", maid -> place(maid.getOwner()));
        add(
                position,
                "distance_to_user",
                "Distance to user (blocks)",
                maid -> maid.getOwner() == null ? "None" : distance(maid, maid.getOwner()));
        add(
                position,
                "light_level",
                "Light level at self position",
                maid -> maid.level.hour() / 6 % 3 == 0 ? "4" : "15");

        ContextCategory nearby =
                new ContextCategory("nearby_entities", "The creatures around her, with their ids", false);
        add(nearby, "nearby_entities", "List of nearby living entities with id and distances", Contexts::nearby);

        ContextCategory teahouse = new ContextCategory("teahouse", "The tea that she has brewed", false);
        add(teahouse, "teahouse_cups", "Tea: cups ready", maid -> String.valueOf(maid.cups));
    }

    static void add(ContextCategory category, String key, String label, Function<EntityMaid, String> getter) {
        ITEMS.put(key, new Item(category.id(), label, getter));
        GameContextRegister.add(category, key, ITEMS.get(key));
    }

    private static String yesOrNo(boolean truth) {
        return truth ? "yes" : "no";
    }

    private static String health(LivingEntity entity) {
        return "%s (max %s)".formatted(entity.health, entity.getMaxHealth());
    }

    private static String stack(String item, int count) {
        return item == null ? "Empty" : "[%s]x%d".formatted(item, count);
    }

    private static String stack(ItemStack stack) {
        return stack(stack.isEmpty() ? null : stack.getItem().name, stack.count);
    }

    private static String backpack(EntityMaid maid) {
        List<String> stacks = new ArrayList<>();
        for (ItemStack stack : maid.maidInv.stacks) {
            if (!stack.isEmpty()) {
                stacks.add(stack(stack));
            }
        }
        return stacks.isEmpty() ? "Empty" : String.join(", ", stacks);
    }

    private static String place(Entity entity) {
        return entity == null ? "None" : "%d, %d, %d".formatted(entity.x, entity.y, entity.z);
    }

    private static String distance(Entity from, Entity to) {
        return String.format(Locale.ROOT, "%.1f", Math.hypot(from.x - to.x, from.z - to.z));
    }

    /** The same two creatures are near every maid. */
    private static String nearby(EntityMaid maid) {
        List<String> entries = new ArrayList<>();
        for (int number = World.ZOMBIE; number <= World.ZOMBIE + 1; number++) {
            Entity other = maid.level.entities.get(number);
            if (other != null) {
                String toUser = maid.getOwner() == null ? "" : ", dist_user=" + distance(maid.getOwner(), other);
                entries.add("%s (id=%d, dist_self=%s%s)".formatted(other.type, number, distance(maid, other), toUser));
            }
        }
        return entries.isEmpty() ? "None" : String.join(", ", entries);
    }
}
