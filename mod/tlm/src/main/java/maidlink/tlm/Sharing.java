package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.function.Function;
import maidlink.game.SharedGetter;
import maidlink.text.Faults;

/**
 * Which of TLM's items need not be called for each maid, by their source in 1.5.3. They are told by key and not by
 * category, because an add-on can add items to any category, but cannot take a key that TLM has. The biome, her name for
 * her owner and her distance from him are her own.
 */
final class Sharing {
    private record Health(float now, float most) {}

    private Sharing() {}

    static Function<EntityMaid, String> of(String key, Function<EntityMaid, String> getter, Faults faults) {
        if (key.equals("game_time") && Extra.CLOCK.isOn()) {
            return SharedGetter.wording(maid -> Clock.minute(maid), key, getter, faults);
        }
        return switch (key) {
            case "game_time", "weather", "dimension" -> SharedGetter.about(maid -> maid.level(), key, getter, faults);
            case "user_healthy", "user_mainhand", "user_armor", "user_position" ->
                SharedGetter.about(maid -> maid.getOwner(), key, getter, faults);
            case "healthy" ->
                SharedGetter.wording(maid -> new Health(maid.getHealth(), maid.getMaxHealth()), key, getter, faults);
            default -> getter;
        };
    }
}
