package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.ReadOnly;
import com.hazelcast.map.EntryProcessor;
import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.codec.ShardWire;
import io.cacheport.store.ShardSlot;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries a call to the shard's owner, and its commit from there to the backup.
 *
 * <p>Hazelcast serialises every result, even for a caller in the same JVM, but not the processor. So a processor that
 * was not serialised keeps its response for the caller to pick up, and returns none.
 */
public sealed class ShardProcessor extends MemberTask<Call>
        implements EntryProcessor<String, ShardValue, ShardProcessor.@Nullable Result> {
    private @Nullable Response response;
    private Response.@Nullable Applied applied;

    ShardProcessor() {
        this(null);
    }

    private ShardProcessor(@Nullable Call call) {
        super(ShardWire.CALL, call);
    }

    public static ShardProcessor of(Call call) {
        return needsBackup(call) ? new ShardProcessor(call) : new WithoutBackup(call);
    }

    /** Any call with an id may turn out to be a repeat, which is backed up again. */
    static boolean needsBackup(Call call) {
        return call.command().changes() || call.id() != null;
    }

    @Override
    public @Nullable Result process(Map.Entry<String, ShardValue> entry) {
        Slot slot = new Slot(member(), entry);
        response = slot.run(value(), slot.memory.environment());
        applied = slot.forBackup();
        return hasTravelled() ? new Result(response) : null;
    }

    /** Returns the response, given what Hazelcast returned. */
    Response response(@Nullable Result result) {
        return result != null ? result.value() : requireNonNull(response);
    }

    @Override
    public @Nullable EntryProcessor<String, ShardValue, @Nullable Result> getBackupProcessor() {
        return applied == null ? null : new Backup(applied);
    }

    /** For a call that changes nothing and repeats nothing. */
    static final class WithoutBackup extends ShardProcessor implements ReadOnly {
        WithoutBackup() {}

        WithoutBackup(Call call) {
            super(call);
        }
    }

    static final class Backup extends MemberTask<Response.Applied>
            implements EntryProcessor<String, ShardValue, @Nullable Result> {
        Backup() {
            this(null);
        }

        Backup(Response.@Nullable Applied applied) {
            super(ShardWire.BACKUP, applied);
        }

        @Override
        public @Nullable Result process(Map.Entry<String, ShardValue> entry) {
            Slot slot = new Slot(member(), entry);
            if (!slot.follow(value(), slot.memory.environment())) {
                throw HazelcastInternals.askForWholeCopy(member(), entry.getKey(), MapCheck.SHARDS);
            }
            return null;
        }
    }

    /** An entry of the map of shards. */
    static final class Slot extends ShardSlot {
        private final HazelcastInstance member;
        private final MemberMemory memory;
        private final Map.Entry<String, ShardValue> entry;

        Slot(HazelcastInstance member, Map.Entry<String, ShardValue> entry) {
            this.member = member;
            this.memory = MemberMemory.of(member);
            this.entry = entry;
        }

        @Override
        protected @Nullable Shard get() {
            ShardValue held = entry.getValue();
            return held == null ? null : held.value();
        }

        @Override
        protected void set(Shard copy) {
            entry.setValue(new ShardValue(copy));
        }

        @Override
        protected void track(Shard copy) {
            memory.track(copy);
        }

        @Override
        protected boolean awaitsBackup() {
            return HazelcastInternals.awaitsBackup(member, entry.getKey());
        }
    }

    public static final class Result extends Encoded<Response> {
        Result() {
            this(null);
        }

        Result(@Nullable Response response) {
            super(ShardWire.RESPONSE, response);
        }
    }
}
