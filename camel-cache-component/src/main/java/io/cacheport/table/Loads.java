package io.cacheport.table;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys that missed and are being loaded. A write, delete or clear forgets the key, even one that is not stored, and
 * a load may be stored only while its key is remembered: so an old answer never replaces a newer change.
 */
final class Loads {
    /** Loads that fail or find nothing are never ended, so the oldest are forgotten past this many bytes. */
    private static final int MOST_BYTES = 4 << 20;

    private record Load(Entry key, long since) {
        int bytes() {
            return 3 * key.size() + 150;
        }
    }

    private final Key key;
    private final Map<String, Load> loads = new LinkedHashMap<>();
    private long bytes;

    Loads(Key key) {
        this.key = key;
    }

    /** Whether the key has been left alone since the table had this version. */
    boolean isUndisturbed(Entry entry, long version) {
        Load load = loads.get(key.identity(entry));
        return load != null && load.since <= version;
    }

    /** Takes note of steps that have taken effect. */
    void after(List<Step> steps, long version) {
        if (loads.isEmpty() && !(steps.size() == 1 && steps.get(0) instanceof Step.Reserve)) {
            return;
        }
        for (Step step : steps) {
            if (step instanceof Step.Reserve) {
                remember(step.entry(), version);
            } else if (step instanceof Step.Fill fill) {
                forgetIf(isUndisturbed(fill.entry(), fill.version()), fill.entry());
            } else {
                forgetIf(!(step instanceof Step.Find), step.entry());
            }
        }
    }

    private void remember(Entry entry, long version) {
        String identity = key.identity(entry);
        Load earlier = drop(identity);
        Load load = new Load(entry, earlier == null ? version : earlier.since);
        loads.put(identity, load);
        bytes += load.bytes();
        while (bytes > MOST_BYTES) {
            drop(loads.keySet().iterator().next());
        }
    }

    private void forgetIf(boolean changed, Entry probe) {
        if (!changed) {
            return;
        }
        if (key.isIn(probe)) {
            drop(key.identity(probe));
            return;
        }
        Key part = key.part(key.subsetIn(probe));
        loads.entrySet().stream()
                .filter(load -> part.same(probe, load.getValue().key))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::drop);
    }

    private @Nullable Load drop(String identity) {
        Load load = loads.remove(identity);
        bytes -= load == null ? 0 : load.bytes();
        return load;
    }

    long bytes() {
        return bytes;
    }

    void clear() {
        loads.clear();
        bytes = 0;
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(loads.size());
        for (Load load : loads.values()) {
            load.key.write(out);
            out.writeLong(load.since);
        }
    }

    void read(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            remember(Entry.read(in), in.readLong());
        }
    }
}
