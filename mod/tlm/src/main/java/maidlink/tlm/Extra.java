package maidlink.tlm;

/**
 * What the mod adds to the game's own. An extra is switched off by itself if the game lacks a member that only its
 * classes use, so the rest of the glue must touch such a class only while {@link #isOn}.
 */
enum Extra {
    CLOCK("a cheaper way to read the time"),
    COMMAND("the command /maidlink"),
    DETAILS("the category maidlink_details"),
    PERSONA("the category maidlink_persona"),
    SUMMONS("the tool come_to_owner"),
    WORK("the tool check_work, and the unmet conditions after a switch"),
    HOME("the tool go_home"),
    ROOM("the category maidlink_work"),
    GATHERING("the events gathered, backpack_full and tool_broke"),
    WEAR("the event tool_broke"),
    LOGINS("the event owner_joined, and the notice at a login"),
    OUTAGES("the notice at a login while the link is down"),
    TOMBSTONES("the tombstone in a death's event");

    /** Marks a class, with those nested in it. The list of members is parted by this. */
    @interface Part {
        Extra value();
    }

    final String description;
    private volatile boolean on = true;

    Extra(String description) {
        this.description = description;
    }

    boolean isOn() {
        return on;
    }

    void switchOff() {
        on = false;
    }
}
