package io.cacheport.store.hazelcast;

import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.IMap;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.TermRecord;
import io.cacheport.shard.codec.Codec;
import io.cacheport.store.ChunkHeap;
import io.cacheport.store.RetryLater;
import io.cacheport.store.TransportFactory;
import io.cacheport.store.term.TermPoll;
import io.cacheport.store.term.TermRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Spreads chunks over the cluster, with a backup each. Every call is retried while the cluster recovers. */
public final class ChunkMap implements ChunkHeap {
    private static final int REMOVED_AT_ONCE = 256;

    private final HazelcastStore store;
    private final String cache;
    private final IMap<String, byte[]> map;

    ChunkMap(HazelcastStore store, String cache) {
        this.store = store;
        this.cache = cache;
        this.map = store.map(MapCheck.CHUNKS + cache);
    }

    @Override
    public boolean put(String name, byte[] chunk) {
        return store.call(() -> {
            Boolean done = map.executeOnKey(name, new Put(new Put.Order(chunk, true)));
            if (done == null) {
                throw new RetryLater("a chunk's partition is waiting for a new backup");
            }
            return done;
        });
    }

    @Override
    public byte @Nullable [] get(String name) {
        return store.fetch(map, name);
    }

    @Override
    public boolean isWhole() {

        TermPoll poll = store.call(() -> TermPoll.take(
                store.cluster(),
                new TermRegistry.Inquiry(
                        TransportFactory.keyOf(TransportFactory.headsOf(cache), 0), 0, TermRecord.NONE)));
        return poll.isWhole();
    }

    /** The backups may go a moment later, which is harmless, as no head names them. */
    @Override
    public void remove(List<String> names) {
        for (int from = 0; from < names.size(); from += REMOVED_AT_ONCE) {
            List<String> batch = names.subList(from, Math.min(from + REMOVED_AT_ONCE, names.size()));
            store.call(() -> batch.size() == 1
                    ? map.executeOnKey(batch.get(0), new Put(Put.REMOVAL))
                    : map.executeOnKeys(Set.copyOf(batch), new Put(Put.REMOVAL)));
        }
    }

    @Override
    public Set<String> names() {
        return store.call(map::keySet);
    }

    /**
     * Sets a chunk, or with no bytes removes it. The owner decides, the backup follows, and each charges its own heap.
     * The result is whether there was room, or null while there is no backup.
     */
    static final class Put extends MemberTask<Put.Order> implements EntryProcessor<String, byte[], Boolean> {
        @SuppressWarnings("ArrayRecordComponent") // never compared
        record Order(byte[] chunk, boolean needsRoom) {}

        static final Order REMOVAL = new Order(new byte[0], false);

        private static final Codec<Order> ORDER = Codec.<Order>of(
                        (out, order) -> {
                            Codec.BYTES.write(out, order.chunk);
                            out.writeBoolean(order.needsRoom);
                        },
                        in -> new Order(Codec.BYTES.read(in), in.readBoolean()))
                .versioned();

        private boolean done;

        Put() {
            this(null);
        }

        Put(@Nullable Order order) {
            super(ORDER, order);
        }

        @Override
        @SuppressWarnings("NullAway") // setting null is how a processor removes an entry
        public @Nullable Boolean process(Map.Entry<String, byte[]> entry) {
            if (value().needsRoom && HazelcastInternals.awaitsBackup(member(), entry.getKey())) {
                return null;
            }
            MemberMemory memory = MemberMemory.of(member());
            byte[] chunk = value().chunk.length == 0 ? null : value().chunk;
            long growth = weight(chunk) - weight(entry.getValue());
            done = !value().needsRoom || growth <= 0 || memory.hasRoomForChunks(growth);
            if (done) {
                entry.setValue(chunk);
                memory.chunksGrew(growth);
            }
            return done;
        }

        private static long weight(byte @Nullable [] chunk) {
            return chunk == null ? 0 : HeapEstimates.CHUNK + chunk.length;
        }

        @Override
        public @Nullable EntryProcessor<String, byte[], Boolean> getBackupProcessor() {
            return done ? new Put(new Order(value().chunk, false)) : null;
        }
    }
}
