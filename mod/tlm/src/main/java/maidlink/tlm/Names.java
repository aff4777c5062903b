package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;
import java.util.List;
import maidlink.game.Naming;
import maidlink.game.Naming.Name;
import net.minecraft.network.chat.Component;
import net.minecraft.network.chat.contents.TranslatableContents;
import net.minecraft.world.damagesource.DamageSource;
import net.minecraft.world.entity.Entity;

/** Names as players see them. To a dedicated server, a maid without a name tag is only a translation key. */
final class Names {
    /** The text that TLM gives a maid whose model is in none of the server's packs. */
    private static final String UNLISTED = "entity.touhou_little_maid.maid";

    private final Naming naming;

    Names(Naming naming) {
        this.naming = naming;
    }

    /** A name tag, a YSM model's name and a name that a pack spells out are plain text, and stay as they are. */
    Name of(EntityMaid maid) {
        Component name = maid.getName();
        String text = name.getString();
        if (name.getContents() instanceof TranslatableContents translatable) {
            return naming.ofKey(translatable.getKey(), text);
        }
        return text.equals(UNLISTED) ? naming.ofModel(maid.getModelId()) : new Name(text, List.of());
    }

    /** Her model's name, whatever her own is. */
    String ofModel(EntityMaid maid) {
        return naming.ofModel(maid.getModelId()).shown();
    }

    /** Null if the damage has none. */
    String attacker(DamageSource source) {
        Entity attacker = source.getEntity();
        if (attacker instanceof EntityMaid maid) {
            return of(maid).shown();
        }
        return attacker == null ? null : attacker.getName().getString();
    }

    /** Without her name in front, which whoever tells of the death has said already. */
    String deathMessage(EntityMaid maid, DamageSource source) {
        String message = maid.getCombatTracker().getDeathMessage().getString();
        String subject = maid.getName().getString() + " ";
        String rest = message.startsWith(subject) ? message.substring(subject.length()) : message;
        if (source.getEntity() instanceof EntityMaid killer) {
            rest = rest.replace(killer.getName().getString(), of(killer).shown());
        }
        // It may also name a maid who struck no last blow, such as one whom she was running from.
        return naming.inMessage(rest);
    }
}
