package maidlink.wire;

import java.util.Map;
import java.util.UUID;

/** Something that happened to a maid. {@code happened} is on the clock of the frames' {@code at}. */
public record MaidEvent(long n, long happened, String kind, UUID maid, Identity who, Map<String, Object> data) {}
