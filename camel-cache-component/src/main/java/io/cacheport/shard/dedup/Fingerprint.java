package io.cacheport.shard.dedup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.table.Condition;
import io.cacheport.table.Entry;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.value.Sha256;
import java.io.BufferedOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;

/**
 * A digest of what a request asks, to tell its repeat from another request under the same id.
 *
 * <p>Databases keep fingerprints, and a repeat may come after an upgrade. So a request that an earlier release could
 * take must keep its fingerprint for ever, and this class spells out each byte itself. When a step gains a member, digest
 * it only where it has a value that no earlier request had.
 */
public final class Fingerprint {
    private final MessageDigest digest;

    /** Starts with the words that say what kind of request it is. */
    public Fingerprint(String request) {
        digest = Sha256.start();
        digest.update((request.length() + " " + request).getBytes(UTF_8));
    }

    /** Returns the fingerprint of steps {@linkplain Step#asSent as they were sent}. */
    public static long of(List<Step> steps) {
        Fingerprint fingerprint = new Fingerprint("steps");
        OutputStream digesting = new DigestOutputStream(OutputStream.nullOutputStream(), fingerprint.digest);
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(digesting, 512))) {
            out.writeInt(steps.size());
            for (Step step : steps) {
                write(out, step);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fingerprint.finish();
    }

    private static void write(DataOutput out, Step step) throws IOException {
        if (step instanceof Step.Write write) {
            begin(out, 0, step);
            writePositions(out, write.unset());
            write(out, write.options());
        } else if (step instanceof Step.Find find) {
            begin(out, 2, step);
            writeNames(out, find.ignored());
        } else if (step instanceof Step.Delete delete) {
            begin(out, 3, step);
            writeNames(out, delete.ignored());
            write(out, delete.options());
        } else if (step instanceof Step.Where where) {
            begin(out, 4, step);
            out.writeBoolean(where.deletes());
        } else if (step instanceof Step.Swap swap) {
            begin(out, 5, step);
            out.writeBoolean(swap.expected() != null);
            if (swap.expected() != null) {
                write(out, swap.expected().packed());
            }
            out.writeLong(swap.deadline());
        } else if (step instanceof Step.Like like) {
            out.writeByte(8);
            out.writeInt(like.index());
            write(out, like.pattern().getBytes(UTF_8));
            out.writeBoolean(like.deletes());
        } else {
            throw new IllegalArgumentException(step.getClass() + " comes from a loader, and has no fingerprint");
        }
    }

    private static void begin(DataOutput out, int tag, Step step) throws IOException {
        out.writeByte(tag);
        out.writeInt(step.index());
        write(out, step.entry().packed());
    }

    private static void write(DataOutput out, WriteOptions options) throws IOException {
        Condition condition = options.condition();
        boolean isPlain = condition == null && options.life() == 0;
        out.writeBoolean(isPlain);
        if (isPlain) {
            return;
        }
        out.writeBoolean(condition != null);
        if (condition != null) {
            out.writeBoolean(condition.present());
            write(out, condition.values().packed());
            writePositions(out, condition.lacking());
        }
        out.writeLong(options.life());
    }

    private static void writePositions(DataOutput out, List<Integer> positions) throws IOException {
        out.writeInt(positions.size());
        for (int position : positions) {
            out.writeInt(position);
        }
    }

    private static void writeNames(DataOutput out, List<String> names) throws IOException {
        out.writeInt(names.size());
        for (String name : names) {
            write(out, name.getBytes(UTF_8));
        }
    }

    private static void write(DataOutput out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    /** Takes more of the request. */
    public void add(byte[] bytes, int offset, int length) {
        digest.update(bytes, offset, length);
    }

    /** Takes an entry of the request. */
    public void add(Entry entry) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, entry.size()));
        digest.update(entry.packed());
    }

    /** Returns the fingerprint, once. */
    public long finish() {
        return ByteBuffer.wrap(digest.digest()).getLong();
    }
}
