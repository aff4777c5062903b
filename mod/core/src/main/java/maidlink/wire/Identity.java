package maidlink.wire;

import java.util.List;
import java.util.UUID;
import maidlink.text.Text;

/**
 * All of a maid but her values. Her owner and his name may be null. {@code earlier} has the UUIDs that she had before
 * her revivals, the newest first.
 */
public record Identity(String name, UUID owner, String ownerName, List<String> aliases, List<UUID> earlier) {
    public Identity(String name, UUID owner, String ownerName) {
        this(name, owner, ownerName, List.of(), List.of());
    }

    /** Cut to the protocol's limits. */
    public Identity fitted() {
        return new Identity(
                Text.cut(name, Limits.WORD_LENGTH),
                owner,
                Text.cut(ownerName, Limits.WORD_LENGTH),
                aliases.stream()
                        .limit(Limits.ALIASES)
                        .map(alias -> Text.cut(alias, Limits.WORD_LENGTH))
                        .toList(),
                earlier.subList(0, Math.min(earlier.size(), Limits.EARLIER)));
    }
}
