package maidlink.command;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import maidlink.link.Exchange;
import maidlink.link.Update;
import maidlink.wire.Frames;
import maidlink.wire.FromDaemon.PairingAnswer;

/**
 * {@code /maidlink pair}, {@code confirm} and {@code unpair}, on the game thread. The daemon decides everything. This
 * sees to it that a player confirms only the account that he was shown last, and is never left without an answer.
 */
public final class Pairing {
    static final long ANSWER_WITHIN_NANOS = 10_000_000_000L;
    /** A code has run out by then. */
    static final long FORGET_AFTER_NANOS = 300_000_000_000L;

    /** {@code tell} shows a line to him alone. */
    public record Player(UUID id, String name, Replies replies, Consumer<String> tell) {}

    /** A player's last command. The code is that of the offer which it brought, or null. */
    private record Asked(Player player, long at, boolean waiting, String code) {}

    private final Supplier<Exchange> link;
    private final LongSupplier nanos;
    private final Map<String, Asked> byPlayer = new HashMap<>();

    /** {@code link} gives the open connection's exchange, or null. */
    public Pairing(Supplier<Exchange> link, LongSupplier nanos) {
        this.link = link;
        this.nanos = nanos;
    }

    /** The text is all that follows {@code /maidlink}. Of a code only the digits count, of whatever width. */
    public void typed(Player player, String text) {
        String line = Normalizer.normalize(text, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
        Asked last = byPlayer.get(player.id().toString());
        PairingWords words = new PairingWords(player.replies());
        if (last != null && last.waiting()) {
            player.tell().accept(words.stillWaiting());
        } else if (line.matches("(confirm|确认|確認)\\P{L}*")) {
            if (last == null || last.code() == null) {
                player.tell().accept(words.nothingToConfirm());
            } else {
                send(player, Frames.pair(player.id(), player.name(), last.code(), true));
            }
        } else if (line.matches("(unpair|解除配对|解除配對)\\p{P}*")) {
            send(player, Frames.unpair(player.id()));
        } else if (line.matches("(pair|配对|配對)?\\P{L}*\\d\\P{L}*")) {
            send(player, Frames.pair(player.id(), player.name(), line.replaceAll("\\D", ""), false));
        } else {
            words.howTo(player.name()).forEach(player.tell());
        }
    }

    private void send(Player player, Map<String, Object> frame) {
        Exchange exchange = link.get();
        if (exchange == null || !exchange.hasRoom()) {
            player.tell().accept(new PairingWords(player.replies()).linkDown());
            return;
        }
        byPlayer.put(player.id().toString(), new Asked(player, nanos.getAsLong(), true, null));
        exchange.publish(List.of(new Update.Pairing(player.id(), frame)), true);
    }

    /** Call it at every tick. */
    public void step() {
        Exchange exchange = link.get();
        for (PairingAnswer answer; exchange != null && (answer = exchange.nextPairingAnswer()) != null; ) {
            show(answer);
        }
        if (!byPlayer.isEmpty()) {
            long now = nanos.getAsLong();
            byPlayer.replaceAll(
                    (id, asked) -> asked.waiting() && now - asked.at() > ANSWER_WITHIN_NANOS ? giveUp(asked) : asked);
            byPlayer.values().removeIf(asked -> now - asked.at() > FORGET_AFTER_NANOS);
        }
    }

    private void show(PairingAnswer answer) {
        Asked asked = byPlayer.get(answer.player());
        if (asked != null) {
            String code = answer.outcome().equals("offer") ? answer.code() : null;
            byPlayer.put(answer.player(), new Asked(asked.player(), asked.at(), false, code));
            new PairingWords(asked.player().replies())
                    .of(answer)
                    .forEach(asked.player().tell());
        }
    }

    private static Asked giveUp(Asked asked) {
        asked.player().tell().accept(new PairingWords(asked.player().replies()).noAnswer());
        return new Asked(asked.player(), asked.at(), false, null);
    }
}
