package io.cacheport.store;

import io.cacheport.table.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A shard's memory of the calls that changed it, so that a repeat is answered and not applied. Each lane keeps its
 * latest ids, and the answers of as many of them as fit its bytes, but always the newest.
 */
final class Ledger {
    private static final int RECEIPT_BYTES = 128;
    private static final int FEWEST_IDS = 1000;
    private static final long TIDY_MILLIS = 10_000;

    /** A call that was applied at a time. Its answer may have been dropped since. */
    static final class Receipt {
        final UUID id;
        final long fingerprint;
        final long delivery;
        final long time;

        @Nullable
        Answer answer;

        Receipt(UUID id, long fingerprint, long delivery, long time, @Nullable Answer answer) {
            this.id = id;
            this.fingerprint = fingerprint;
            this.delivery = delivery;
            this.time = time;
            this.answer = answer;
        }
    }

    private final int shards;
    private final Map<String, Lane> lanes = new HashMap<>();
    private long bytes;
    private long tidied;

    /** Makes the ledger of one of so many shards, which share the memory of one cache between them. */
    Ledger(int shards) {
        this.shards = shards;
    }

    @Nullable
    Receipt find(Ticket ticket) {
        Lane lane = lanes.get(ticket.lane());
        return lane == null ? null : lane.receipts.get(ticket.id());
    }

    /** Whether the call is a late copy of one that its caller has gone on from. */
    boolean isEcho(Ticket ticket) {
        Lane lane = ticket.kind() == Ticket.Kind.CHANNEL ? lanes.get(ticket.lane()) : null;
        return lane != null && lane.receipts.keySet().iterator().next().compareTo(ticket.id()) > 0;
    }

    void record(Ticket ticket, long now, Answer answer) {
        add(
                ticket.kind(),
                ticket.lane(),
                new Receipt(ticket.id(), ticket.fingerprint(), ticket.delivery(), now, answer));
        if (now - tidied >= TIDY_MILLIS) {
            tidied = now;
            lanes.values().removeIf(lane -> now - lane.used > lane.kind.idleMillis);
            bytes = lanes.values().stream().mapToLong(Lane::bytes).sum();
        }
    }

    private void add(Ticket.Kind kind, String name, Receipt receipt) {
        Lane lane = lanes.computeIfAbsent(name, unused -> new Lane(kind));
        bytes -= lane.bytes();
        lane.add(receipt);
        bytes += lane.bytes();
    }

    long bytes() {
        return bytes;
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(tidied);
        out.writeInt(lanes.size());
        for (Map.Entry<String, Lane> lane : lanes.entrySet()) {
            Wire.writeText(out, lane.getValue().kind.name());
            Wire.writeText(out, lane.getKey());
            out.writeInt(lane.getValue().receipts.size());
            for (Receipt receipt : lane.getValue().receipts.values()) {
                out.writeLong(receipt.id.getMostSignificantBits());
                out.writeLong(receipt.id.getLeastSignificantBits());
                out.writeLong(receipt.fingerprint);
                out.writeLong(receipt.delivery);
                out.writeLong(receipt.time);
                Wire.writeOptional(out, receipt.answer, Answer::write);
            }
        }
    }

    void read(DataInput in) throws IOException {
        tidied = in.readLong();
        for (int lanesLeft = in.readInt(); lanesLeft > 0; lanesLeft--) {
            Ticket.Kind kind = Ticket.Kind.valueOf(Wire.readText(in));
            String name = Wire.readText(in);
            for (int left = in.readInt(); left > 0; left--) {
                UUID id = new UUID(in.readLong(), in.readLong());
                add(
                        kind,
                        name,
                        new Receipt(
                                id, in.readLong(), in.readLong(), in.readLong(), Wire.readOptional(in, Answer::read)));
            }
        }
    }

    private final class Lane {
        final Ticket.Kind kind;
        final int mostIds;
        final int mostReplyBytes;
        final Map<UUID, Receipt> receipts = new LinkedHashMap<>();
        final Deque<Receipt> answered = new ArrayDeque<>();
        long replyBytes;
        long used;

        Lane(Ticket.Kind kind) {
            this.kind = kind;
            this.mostIds = Math.max(kind.ids / shards, Math.min(kind.ids, FEWEST_IDS));
            this.mostReplyBytes = kind.replyBytes / shards;
        }

        void add(Receipt receipt) {
            used = receipt.time;
            receipts.put(receipt.id, receipt);
            if (receipt.answer != null) {
                answered.add(receipt);
                replyBytes += weight(receipt);
            }
            while (answered.size() > 1 && (replyBytes > mostReplyBytes || answered.size() > mostIds)) {
                Receipt oldest = answered.remove();
                replyBytes -= weight(oldest);
                oldest.answer = null;
            }
            if (receipts.size() > mostIds) {
                Iterator<UUID> oldest = receipts.keySet().iterator();
                oldest.next();
                oldest.remove();
            }
        }

        private long weight(Receipt receipt) {
            return mostReplyBytes == 0 || receipt.answer == null ? 1 : receipt.answer.bytes();
        }

        /** An outsize newest answer is not charged: it shares its entries with the table, and the next call drops it. */
        long bytes() {
            return (long) receipts.size() * RECEIPT_BYTES + Math.min(replyBytes, mostReplyBytes);
        }
    }
}
