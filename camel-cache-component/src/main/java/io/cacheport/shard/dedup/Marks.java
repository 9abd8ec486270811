package io.cacheport.shard.dedup;

import static java.util.Objects.requireNonNull;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.codec.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The numbers that a source has had applied: the offsets of a partition, or the parts of a file. One highest number would
 * not do, as {@code seda} and {@code threads} reorder records, and a record that failed must be applied by its replay.
 *
 * <p>Numbers lie in blocks of 65,536 bits, and a block that is full becomes a run. That is exact, and a file's marks stay
 * so. A topic has no end, and filters, transactions and other shards leave gaps in it. So a partition keeps only the 17
 * blocks that it began last, which cover a million offsets. An older block becomes a run from its first number to its
 * last, and joins the runs that are less than a block away. What lies further from any mark stays unmarked, so the part
 * of a topic that was never read can still be.
 */
final class Marks {
    private static final int BLOCK = 1 << 16;
    private static final int MOST_BLOCKS = 17;
    private static final int MOST_RUNS = 1000;

    private final boolean isBounded;

    /** By their first number, in the order in which they were begun. */
    private final Map<Long, BitSet> blocks = new LinkedHashMap<>();

    /** The last number of each run, by its first. No two runs touch. */
    private final TreeMap<Long, Long> runs = new TreeMap<>();

    private long blockBytes;

    Marks(boolean isBounded) {
        this.isBounded = isBounded;
    }

    boolean contains(long number) {
        BitSet block = blocks.get(startOf(number));
        return (block != null && block.get(bitOf(number))) || isInRun(number);
    }

    private boolean isInRun(long number) {
        Map.Entry<Long, Long> run = runs.floorEntry(number);
        return run != null && number <= run.getValue();
    }

    void add(long number) {
        long start = startOf(number);
        BitSet block = blocks.get(start);
        if (block == null && isInRun(number)) {
            return;
        }
        if (block == null) {
            block = new BitSet();
            putBlock(start, block);
        }
        int bitsBefore = block.size();
        block.set(bitOf(number));
        blockBytes += (block.size() - bitsBefore) / Byte.SIZE;
        if (block.length() == BLOCK && block.nextClearBit(0) == BLOCK) {
            fold(start, 1);
        }
        if (isBounded && blocks.size() > MOST_BLOCKS) {
            fold(blocks.keySet().iterator().next(), BLOCK);
        }
    }

    private void putBlock(long start, BitSet block) {
        blocks.put(start, block);
        blockBytes += HeapEstimates.MARKS_BLOCK + block.size() / Byte.SIZE;
    }

    /** Turns a block into a run, which joins the runs that are at most so far from it. */
    private void fold(long start, int reach) {
        BitSet block = requireNonNull(blocks.remove(start));
        blockBytes -= HeapEstimates.MARKS_BLOCK + block.size() / Byte.SIZE;
        if (block.isEmpty()) {
            return;
        }
        addRun(start + block.nextSetBit(0), start + block.length() - 1, reach);
    }

    private void addRun(long from, long to, int reach) {
        long first = from;
        long last = to;
        for (Map.Entry<Long, Long> near;
                (near = runs.floorEntry(last + reach)) != null && near.getValue() >= first - reach; ) {
            runs.remove(near.getKey());
            first = Math.min(first, near.getKey());
            last = Math.max(last, near.getValue());
        }
        runs.put(first, last);
        if (isBounded && runs.size() > MOST_RUNS) {
            runs.put(runs.pollFirstEntry().getKey(), runs.pollFirstEntry().getValue());
        }
    }

    /** Fills new marks with those of several shards. */
    void addAll(List<Marks> others) {
        TreeMap<Long, BitSet> all = new TreeMap<>();
        for (Marks other : others) {
            other.runs.forEach((first, last) -> addRun(first, last, 1));
            other.blocks.forEach((start, block) ->
                    all.computeIfAbsent(start, unused -> new BitSet()).or(block));
        }
        all.forEach(this::putBlock);
        while (isBounded && blocks.size() > MOST_BLOCKS) {
            fold(blocks.keySet().iterator().next(), BLOCK);
        }
    }

    void remove(long number) {
        BitSet block = blocks.get(startOf(number));
        if (block != null) {
            block.clear(bitOf(number));
        }
        Map.Entry<Long, Long> run = runs.floorEntry(number);
        if (run != null && number <= run.getValue()) {
            runs.remove(run.getKey());
            if (run.getKey() < number) {
                runs.put(run.getKey(), number - 1);
            }
            if (number < run.getValue()) {
                runs.put(number + 1, run.getValue());
            }
        }
    }

    private static long startOf(long number) {
        return number & -BLOCK;
    }

    private static int bitOf(long number) {
        return (int) (number & (BLOCK - 1));
    }

    long bytes() {
        return blockBytes + (long) HeapEstimates.MARKS_RUN * runs.size();
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(runs.size());
        for (Map.Entry<Long, Long> run : runs.entrySet()) {
            out.writeLong(run.getKey());
            out.writeLong(run.getValue());
        }
        out.writeInt(blocks.size());
        for (Map.Entry<Long, BitSet> block : blocks.entrySet()) {
            out.writeLong(block.getKey());
            Codec.BYTES.write(out, block.getValue().toByteArray());
        }
    }

    void read(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            runs.put(in.readLong(), in.readLong());
        }
        for (int left = in.readInt(); left > 0; left--) {
            putBlock(in.readLong(), BitSet.valueOf(Codec.BYTES.read(in)));
        }
    }
}
