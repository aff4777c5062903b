package com.mojang.serialization;

import java.util.Optional;

public interface DataResult<R> {
    Optional<R> result();
}
