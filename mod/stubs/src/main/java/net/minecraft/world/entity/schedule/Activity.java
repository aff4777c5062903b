package net.minecraft.world.entity.schedule;

public class Activity {
    public static final Activity WORK = new Activity("work");
    public static final Activity IDLE = new Activity("idle");
    public static final Activity REST = new Activity("rest");

    public final String name;

    private Activity(String name) {
        this.name = name;
    }
}
