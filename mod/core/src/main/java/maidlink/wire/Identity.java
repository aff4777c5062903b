package maidlink.wire;

import java.util.UUID;

/** All of a maid but her values. Everything except her name may be null. */
public record Identity(String name, UUID owner, String ownerName, UUID was) {}
