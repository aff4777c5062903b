package com.mojang.serialization;

import java.util.Optional;

/** In the library that Minecraft 1.20.1 runs, this is a class. */
public abstract class DataResult<R> {
    public abstract Optional<R> result();
}
