package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.ai.manager.entity.MaidAIChatManager;
import com.github.tartaricacid.touhoulittlemaid.ai.manager.setting.CharacterSetting;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import maidlink.game.Content;
import maidlink.game.Content.Builder.Source;
import maidlink.text.Faults;

/** The category of her persona: her owner's text, or else her model's, without the prompt that the game puts around it. */
@Extra.Part(Extra.PERSONA)
final class Persona {
    private static final String ID = "maidlink_persona";
    private static final int FRESH_ENOUGH_MS = 60_000;
    private static final String NONE = "None";

    private Persona() {}

    static void list(Content.Builder<EntityMaid> content, Faults faults) {
        Field bareText = bareText(faults);
        Source<EntityMaid> item = new Source<>(ID, "Persona", maid -> of(maid.getAiChatManager(), bareText));
        content.category(ID, "Her persona", false, List.of(item), FRESH_ENOUGH_MS);
    }

    /** No public call gives a model's bare text. Null if the game's private field cannot be reached. */
    private static Field bareText(Faults faults) {
        try {
            Field field = CharacterSetting.class.getDeclaredField("rawSetting");
            field.setAccessible(true);
            return field;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
            faults.report("Reading the personas of models (an owner's own text is still read)", error);
            return null;
        }
    }

    /** Null if she has one that cannot be read. */
    private static String of(MaidAIChatManager chat, Field bareText) {
        String own = chat.customSetting;
        if (own != null && !own.isBlank() && !own.equals(Voice.LENT_PERSONA)) {
            return own;
        }
        Optional<CharacterSetting> models = chat.getSetting();
        try {
            return models.isEmpty() ? NONE : bareText == null ? null : (String) bareText.get(models.get());
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        }
    }
}
