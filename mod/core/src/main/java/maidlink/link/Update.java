package maidlink.link;

import java.util.Map;
import java.util.UUID;
import maidlink.wire.Catalog;
import maidlink.wire.Identity;
import maidlink.wire.Outcome;

/** What the game thread tells the link thread. It never touches an array after it has handed it over. */
public sealed interface Update {
    /** On one connection every catalog has the same categories and keys. */
    record NewCatalog(Catalog catalog, int[] intervalsMs) implements Update {}

    record Intervals(int[] intervalsMs) implements Update {}

    /** One category of one maid. A value is null where its getter failed. */
    record Sample(UUID maid, int category, String[] values) implements Update {}

    /** A maid is published from the first of these on, so her first samples come before it. */
    record Identified(UUID maid, Identity who) implements Update {}

    record Left(UUID maid, String reason) implements Update {}

    /** Every maid that was loaded when the connection began has been identified, so a snapshot would be whole. */
    record Ready() implements Update {}

    record Answer(String command, Outcome outcome) implements Update {}

    /** The frame for a player's command for pairing. */
    record Pairing(UUID player, Map<String, Object> frame) implements Update {}
}
