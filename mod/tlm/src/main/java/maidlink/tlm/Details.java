package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import com.github.tartaricacid.touhoulittlemaid.entity.passive.SchedulePos;
import java.util.List;
import maidlink.game.Content;
import maidlink.game.Content.Builder.Source;
import net.minecraft.core.BlockPos;

/** The category of facts that a player reads on her screen, and that the game tells no model. */
@Extra.Part(Extra.DETAILS)
final class Details {
    private Details() {}

    static void list(Content.Builder<EntityMaid> content, Names names) {
        List<Source<EntityMaid>> items = List.of(
                new Source<>("maidlink_model", "Model", maid -> model(maid, names)),
                new Source<>("maidlink_favorability", "Favorability", Details::favorability),
                new Source<>("maidlink_experience", "Experience", maid -> Integer.toString(maid.getExperience())),
                new Source<>("maidlink_home", "Home", Details::home),
                new Source<>("maidlink_owner_online", "Owner online", maid -> maid.getOwner() == null ? "no" : "yes"));
        content.category(
                "maidlink_details",
                "Her model, favorability, experience, home; is her owner online",
                false,
                items,
                Contexts.PATIENT_MS);
    }

    private static String model(EntityMaid maid, Names names) {
        return maid.isYsmModel() ? maid.getYsmModelId() : names.ofModel(maid);
    }

    private static String favorability(EntityMaid maid) {
        return maid.getFavorability() + " (level "
                + maid.getFavorabilityManager().getLevel() + ")";
    }

    /** Her place of work. While she follows, and no compass has set it, the game keeps a point that means nothing. */
    private static String home(EntityMaid maid) {
        SchedulePos home = maid.getSchedulePos();
        BlockPos work = home.getWorkPos();
        if (work == null || !(maid.isHomeModeEnable() || home.isConfigured())) {
            return "None";
        }
        return work.getX() + ", " + work.getY() + ", " + work.getZ() + " in " + String.valueOf(home.getDimension());
    }
}
