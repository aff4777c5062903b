package com.mojang.serialization.codecs;

import java.util.function.Function;

public final class RecordCodecBuilder {
    private RecordCodecBuilder() {}

    /** A codec reads each field of what it encodes through a getter. */
    public static <O, F> F read(Function<O, F> getter, O encoded) {
        return getter.apply(encoded);
    }
}
