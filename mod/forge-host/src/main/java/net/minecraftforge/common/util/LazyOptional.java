package net.minecraftforge.common.util;

/** Holds a capability. Here it matters only as a frame on the stack. */
public final class LazyOptional {
    private LazyOptional() {}

    public static void ifPresent(Runnable use) {
        use.run();
    }
}
