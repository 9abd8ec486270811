package io.cacheport.documents;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import io.cacheport.store.HeapBudget;
import io.cacheport.table.Wire;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one way that documents change a map: set or remove a value if it has the expected stamp. It is safe to repeat.
 * The owner decides, the backup follows, and each charges its own heap.
 */
@SuppressWarnings("NullAway.Init") // Hazelcast calls the empty constructor, then readData and setHazelcastInstance
final class Swap implements EntryProcessor<String, byte[], String>, DataSerializable, HazelcastInstanceAware {
    static final long NO_DEADLINE = Long.MAX_VALUE;

    enum Outcome {
        DONE,
        /** The value has another stamp. */
        CHANGED,
        /** A value was expected, and there is none. */
        GONE,
        /** The value would take more heap than caches may have. */
        FULL,
        /** The deadline has passed, by the owner's clock. */
        LATE
    }

    /** Which budget a value that grows must fit in. */
    enum Budget {
        NONE,
        ALONE,
        IN_CLUSTER
    }

    private String map;
    private long expected;
    private byte @Nullable [] value;
    private Budget budget;
    private long deadline;
    private HazelcastInstance member;
    private boolean done;

    Swap() {}

    Swap(String map, long expected, byte @Nullable [] value, Budget budget, long deadline) {
        this.map = map;
        this.expected = expected;
        this.value = value;
        this.budget = budget;
        this.deadline = deadline;
    }

    @Override
    @SuppressWarnings("NullAway") // setting null is how a processor removes an entry
    public String process(Map.Entry<String, byte[]> entry) {
        byte[] old = entry.getValue();
        long growth = Occupancy.weight(entry.getKey(), value) - Occupancy.weight(entry.getKey(), old);
        Outcome outcome = decide(old, growth);
        done = outcome == Outcome.DONE;
        if (done) {
            entry.setValue(value);
            Occupancy.of(member, map).add(growth);
        }
        return outcome.name();
    }

    private Outcome decide(byte @Nullable [] old, long growth) {
        if (expected != Stamps.ANY) {
            if (value != null && Stamps.of(old) == Stamps.of(value)) {
                return Outcome.DONE; // a repeat, which the backup may have missed
            }
            if (System.currentTimeMillis() > deadline) {
                return Outcome.LATE;
            }
            if (Stamps.of(old) != expected) {
                return old == null ? Outcome.GONE : Outcome.CHANGED;
            }
        }
        return growth <= 0 || budget == Budget.NONE || fits(growth) ? Outcome.DONE : Outcome.FULL;
    }

    private boolean fits(long growth) {
        boolean alone = budget == Budget.ALONE;
        return growth <= HeapBudget.room(alone) || (HeapBudget.reclaim(alone) && growth <= HeapBudget.room(alone));
    }

    @Override
    public @Nullable EntryProcessor<String, byte[], String> getBackupProcessor() {
        return done ? new Swap(map, Stamps.ANY, value, Budget.NONE, NO_DEADLINE) : null;
    }

    @Override
    public void setHazelcastInstance(HazelcastInstance member) {
        this.member = member;
    }

    @Override
    public void writeData(ObjectDataOutput out) throws IOException {
        Wire.writeText(out, map);
        out.writeLong(expected);
        out.writeByteArray(value);
        Wire.writeText(out, budget.name());
        out.writeLong(deadline);
    }

    @Override
    public void readData(ObjectDataInput in) throws IOException {
        map = Wire.readText(in);
        expected = in.readLong();
        value = in.readByteArray();
        budget = Budget.valueOf(Wire.readText(in));
        deadline = in.readLong();
    }
}
