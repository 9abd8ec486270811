package io.cacheport.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.table.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a shard's {@link Ledger} knows a call by.
 *
 * @param kind how long and how many such calls are remembered
 * @param lane the calls that this one is remembered among
 * @param id the call
 * @param fingerprint what the call asks, to tell a repeat from a reused id
 * @param delivery the same for repeats that must announce departed entries, because the first answer never did
 */
record Ticket(Kind kind, String lane, UUID id, long fingerprint, long delivery) {

    enum Kind {
        /** Our own retries. A channel has one call under way, so it needs only the last. */
        CHANNEL(1, 0, Duration.ofMinutes(5)),
        /** Redeliveries, which come first in their queue. */
        QUEUE(10_000, 1 << 20, Duration.ofDays(30)),
        /** Ids that senders choose. */
        SENDER(100_000, 8 << 20, Duration.ofDays(30));

        final int ids;
        final int replyBytes;
        final long idleMillis;

        Kind(int ids, int replyBytes, Duration idle) {
            this.ids = ids;
            this.replyBytes = replyBytes;
            this.idleMillis = idle.toMillis();
        }
    }

    /** Numbers the calls of whichever thread holds it. No call overtakes another, so a lower number is an echo. */
    static final class Channel {
        private final String lane = UUID.randomUUID().toString();
        private long calls;

        Ticket next() {
            return new Ticket(Kind.CHANNEL, lane, new UUID(0, ++calls), 0, 0);
        }
    }

    static Ticket of(RequestId request, long fingerprint) {
        UUID id = UUID.nameUUIDFromBytes(request.id().getBytes(UTF_8));
        // A queue redelivers because its transaction failed, and the announcements were part of that.
        return request.queue() == null
                ? new Ticket(
                        Kind.SENDER,
                        "",
                        id,
                        fingerprint,
                        ThreadLocalRandom.current().nextLong())
                : new Ticket(Kind.QUEUE, "queue " + request.queue(), id, fingerprint, 0);
    }

    static void write(DataOutput out, Ticket ticket) throws IOException {
        Wire.writeText(out, ticket.kind.name());
        Wire.writeText(out, ticket.lane);
        out.writeLong(ticket.id.getMostSignificantBits());
        out.writeLong(ticket.id.getLeastSignificantBits());
        out.writeLong(ticket.fingerprint);
        out.writeLong(ticket.delivery);
    }

    static Ticket read(DataInput in) throws IOException {
        return new Ticket(
                Kind.valueOf(Wire.readText(in)),
                Wire.readText(in),
                new UUID(in.readLong(), in.readLong()),
                in.readLong(),
                in.readLong());
    }
}
