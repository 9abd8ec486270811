package io.cacheport.shard.dedup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.table.Condition;
import io.cacheport.table.Entry;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.value.Sha256;
import java.nio.ByteBuffer;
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
    private static final byte[] STEPS = start("steps");

    /** Making a digest takes longer than digesting one entry. */
    private static final ThreadLocal<MessageDigest> OF_STEPS = ThreadLocal.withInitial(Sha256::start);

    private final MessageDigest digest;

    /** Starts with the words that say what kind of request it is. */
    public Fingerprint(String request) {
        digest = Sha256.start();
        digest.update(start(request));
    }

    private static byte[] start(String request) {
        return (request.length() + " " + request).getBytes(UTF_8);
    }

    /** Returns the fingerprint of steps {@linkplain Step#asSent as they were sent}. */
    public static long of(List<Step> steps) {
        MessageDigest digest = OF_STEPS.get();
        digest.reset();
        Output out = new Output(digest);
        out.write(STEPS);
        out.writeInt(steps.size());
        for (Step step : steps) {
            write(out, step);
        }
        out.flush();
        return finish(digest);
    }

    /** Gathers small values for a digest, which takes long over each that it is given. Numbers are big-endian. */
    private static final class Output {
        private final MessageDigest digest;
        private final ByteBuffer buffer = ByteBuffer.allocate(128);

        Output(MessageDigest digest) {
            this.digest = digest;
        }

        void writeByte(int value) {
            withRoom(1).put((byte) value);
        }

        void writeBoolean(boolean value) {
            writeByte(value ? 1 : 0);
        }

        void writeInt(int value) {
            withRoom(Integer.BYTES).putInt(value);
        }

        void writeLong(long value) {
            withRoom(Long.BYTES).putLong(value);
        }

        void write(byte[] bytes) {
            if (withRoom(bytes.length).remaining() >= bytes.length) {
                buffer.put(bytes);
            } else {
                digest.update(bytes);
            }
        }

        private ByteBuffer withRoom(int bytes) {
            if (buffer.remaining() < bytes) {
                flush();
            }
            return buffer;
        }

        void flush() {
            digest.update(buffer.array(), 0, buffer.position());
            buffer.clear();
        }
    }

    private static void write(Output out, Step step) {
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

    private static void begin(Output out, int tag, Step step) {
        out.writeByte(tag);
        out.writeInt(step.index());
        write(out, step.entry().packed());
    }

    private static void write(Output out, WriteOptions options) {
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

    private static void writePositions(Output out, List<Integer> positions) {
        out.writeInt(positions.size());
        for (int position : positions) {
            out.writeInt(position);
        }
    }

    private static void writeNames(Output out, List<String> names) {
        out.writeInt(names.size());
        for (String name : names) {
            write(out, name.getBytes(UTF_8));
        }
    }

    private static void write(Output out, byte[] bytes) {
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
        return finish(digest);
    }

    private static long finish(MessageDigest digest) {
        return ByteBuffer.wrap(digest.digest()).getLong();
    }
}
