package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.ContextCategory;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.GameContextRegister;
import com.github.tartaricacid.touhoulittlemaid.ai.agent.context.IMaidContext;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import maidlink.game.Content;
import maidlink.game.Content.Builder.Source;
import maidlink.text.Faults;

/** The categories and items in the game's register, add-ons' included. */
final class Contexts {
    /** A category that promises its readers this age is read every 2 s. */
    static final int PATIENT_MS = 2400;

    /** One names every stack that she has, and the other sorts every creature near her. They are read half as often. */
    private static final Map<String, Integer> FRESH_ENOUGH_MS =
            Map.of("equipment", PATIENT_MS, "nearby_entities", PATIENT_MS);

    private final Faults faults;
    /** The game's private map from keys to items, or null if it cannot be reached. No public call gives one value. */
    private final Map<?, ?> items;

    Contexts(Faults faults) {
        this.faults = faults;
        items = privateItems(faults);
    }

    private static Map<?, ?> privateItems(Faults faults) {
        try {
            Field field = GameContextRegister.class.getDeclaredField("CONTEXTS");
            field.setAccessible(true);
            return (Map<?, ?>) field.get(null);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
            faults.report("Reading single context items (whole categories are read instead)", error);
            return null;
        }
    }

    void list(Content.Builder<EntityMaid> content, EntityMaid example) {
        List<ContextCategory> categories = new ArrayList<>(GameContextRegister.allPromptCategories());
        categories.addAll(GameContextRegister.allToolCategories());
        for (ContextCategory category : categories) {
            List<String> keys = GameContextRegister.getContextKeys(category.id());
            List<Source<EntityMaid>> sources = items == null
                    ? new Lines(category.id()).sources(keys, example)
                    : keys.stream().map(this::source).toList();
            content.category(
                    category.id(),
                    category.summary(),
                    category.isPromptContext(),
                    sources,
                    FRESH_ENOUGH_MS.getOrDefault(category.id(), 0));
        }
    }

    private Source<EntityMaid> source(String key) {
        IMaidContext item = (IMaidContext) items.get(key);
        String label = faults.orElse("The label of " + key, () -> item.label(), key);
        return new Source<>(key, label, Sharing.of(key, maid -> item.getValue(maid), faults));
    }

    /** Reads a category through the public call, which gives one {@code - label: value} line for each key. */
    private final class Lines {
        private final String category;
        private EntityMaid maid;
        private List<String> lines;
        private int lastItem;

        Lines(String category) {
            this.category = category;
        }

        List<Source<EntityMaid>> sources(List<String> keys, EntityMaid example) {
            List<Source<EntityMaid>> sources = new ArrayList<>();
            for (String key : keys) {
                int item = sources.size();
                String label = example == null
                        ? key
                        : faults.orElse("The label of " + key, () -> parts(example, item)[0], key);
                sources.add(new Source<>(key, label, each -> parts(each, item)[1]));
            }
            return sources;
        }

        /** A sample asks for the items in order, so one call of the game serves all of them. */
        private String[] parts(EntityMaid asked, int item) {
            if (asked != maid || item <= lastItem) {
                maid = null;
                lines = GameContextRegister.getContext(category, asked);
                maid = asked;
            }
            lastItem = item;
            return lines.get(item).substring("- ".length()).split(": ", 2);
        }
    }
}
