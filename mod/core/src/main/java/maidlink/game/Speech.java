package maidlink.game;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import maidlink.text.Faults;
import maidlink.text.Text;
import maidlink.wire.Code;
import maidlink.wire.Limits;
import maidlink.wire.Outcome;

/** The lines that wait for an answer, and the two commands of speech. Only the game thread uses it. */
final class Speech<M> {
    static final String SAY = "maidlink:say";
    static final String DECLINE = "maidlink:decline";
    static final int MOST_LINES = 1024;

    private static final Outcome EXPIRED =
            new Outcome(Code.EXPIRED, "That line is unknown, or older than 60 s, so it can no longer be answered");
    private static final Outcome ANSWERED = Outcome.rejected("That line has been answered already");

    private final class Asked {
        final UUID maid;
        final String name;
        final String language;
        final long at;
        /** Null once it is answered or declined. */
        Line<M> line;

        boolean toldOfLink;

        Asked(UUID maid, String name, String language, long at, Line<M> line) {
            this.maid = maid;
            this.name = Text.cut(name, Limits.WORD_LENGTH);
            this.language = Text.cut(language, Limits.WORD_LENGTH);
            this.at = at;
            this.line = line;
        }

        void tell(Notice notice) {
            faults.guard("Telling a player", () -> line.giveUp(notice.text(language, name)));
        }
    }

    private final Game<M> game;
    private final Faults faults;
    /** By the number of their event, the oldest first. */
    private final Map<Long, Asked> lines = new LinkedHashMap<>();

    Speech(Game<M> game, Faults faults) {
        this.game = game;
        this.faults = faults;
    }

    void heard(long n, UUID maid, String name, String language, long now, Line<M> line) {
        lines.put(n, new Asked(maid, name, language, now, line));
    }

    /** A line stays open after the notice that the link is down, since the link may be back within its minute. */
    void review(long now, boolean linked) {
        if (lines.isEmpty()) {
            return;
        }
        for (Iterator<Asked> all = lines.values().iterator(); all.hasNext(); ) {
            Asked asked = all.next();
            boolean waiting = asked.line != null && !asked.toldOfLink;
            if (now - asked.at > Limits.REPLY_WITHIN_MS || lines.size() > MOST_LINES) {
                all.remove();
                if (waiting) {
                    asked.tell(now - asked.at > Limits.REPLY_WITHIN_MS ? Notice.TIMED_OUT : Notice.DECLINED);
                }
            } else if (linked) {
                return;
            } else if (waiting) {
                asked.toldOfLink = true;
                asked.tell(Notice.LINK_DOWN);
            }
        }
    }

    /** The maid is null if she is not loaded. */
    Progress say(UUID id, M maid, Map<String, Object> args, long now) {
        Object replyTo = args.get("reply_to");
        Outcome refusal = textRefusal(args.get("text"));
        if (refusal == null && replyTo != null) {
            refusal = refusal(id, replyTo, now);
        }
        if (refusal != null || maid == null) {
            return Progress.done(refusal == null ? Commands.NOT_LOADED : refusal);
        }
        String text = Text.plain((String) args.get("text"));
        if (replyTo == null) {
            return Progress.done(game.say(maid, text));
        }
        Asked asked = lines.get(replyTo);
        Line<M> line = asked.line;
        asked.line = null; // First, so that an answer that fails half way is not given twice.
        return line.answer(maid, text);
    }

    /** Null if she can say it. */
    private static Outcome textRefusal(Object given) {
        if (!(given instanceof String text)) {
            return Outcome.rejected("text must be a string");
        }
        if (Text.length(text) > Limits.SPEECH_LENGTH) {
            return Outcome.rejected(
                    "The text has " + Text.length(text) + " characters, and the limit is " + Limits.SPEECH_LENGTH);
        }
        return Text.plain(text).isEmpty() ? Outcome.rejected("The text is empty") : null;
    }

    Outcome decline(UUID id, Map<String, Object> args, long now) {
        Outcome refusal = refusal(id, args.get("reply_to"), now);
        if (refusal != null) {
            return refusal;
        }
        Asked asked = lines.get(args.get("reply_to"));
        asked.tell(Notice.ofDecline(args.get("reason")));
        asked.line = null;
        return Outcome.OK;
    }

    /** Null if the line may be answered. */
    private Outcome refusal(UUID maid, Object replyTo, long now) {
        if (!(replyTo instanceof Long)) {
            return Outcome.rejected("reply_to must be an integer");
        }
        Asked asked = lines.get(replyTo);
        if (asked == null || now - asked.at > Limits.REPLY_WITHIN_MS) {
            return EXPIRED;
        } else if (!asked.maid.equals(maid)) {
            return Outcome.rejected("That line was said to another maid");
        }
        return asked.line == null ? ANSWERED : null;
    }
}
