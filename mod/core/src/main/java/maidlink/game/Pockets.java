package maidlink.game;

import java.util.List;

/** One maid's hands and backpack, as the {@link Watch} needs them. Every method may throw. */
public interface Pockets {
    record Tool(String id, String name) {}

    /** Notes each of her slots, always in the same order, and gives how many of those in her backpack are free. */
    int read(Holdings holdings);

    /** The id of an item that {@link #read} has noted. */
    String id(Object item);

    /** What has broken in her hands since the last call. */
    List<Tool> broken();

    boolean isScreenOpen();

    /** She may then hold food that is not hers, such as a picnic's. */
    boolean isUsingItem();
}
