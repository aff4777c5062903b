package maidlink.tlm;

import com.github.tartaricacid.touhoulittlemaid.entity.passive.EntityMaid;

/** What TLM's {@code game_time} follows from. Putting it into words was the dearest part of reading a maid. */
@Extra.Part(Extra.CLOCK)
final class Clock {
    private static final int TICKS_A_DAY = 24_000;
    private static final int TICKS_AN_HOUR = 1000;
    private static final int TICKS_A_MINUTE = 16;

    private Clock() {}

    /** The tick of the day at which the present minute began. */
    static int minute(EntityMaid maid) {
        int tick = (int) (maid.level().getDayTime() % TICKS_A_DAY);
        return tick - tick % TICKS_AN_HOUR % TICKS_A_MINUTE;
    }
}
