package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.ReadOnly;
import com.hazelcast.map.EntryProcessor;
import io.cacheport.shard.Call;
import io.cacheport.shard.Command;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Host;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardCodecs;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries a call to the shard's owner, and its commit from there to the backup.
 *
 * <p>Hazelcast serialises every result, even for a caller in the same JVM, but not the processor. So a processor that
 * has not travelled keeps its response for the caller to pick up, and returns none.
 */
sealed class ShardProcessor extends MemberTask<Call>
        implements EntryProcessor<String, ShardValue, ShardProcessor.@Nullable Result> {
    private @Nullable Response response;
    private Response.@Nullable Applied applied;

    ShardProcessor() {
        this(null);
    }

    private ShardProcessor(@Nullable Call call) {
        super(ShardCodecs.CALL, call);
    }

    /** Any call with an id may turn out to be a repeat, which is backed up again. */
    static ShardProcessor of(Call call) {
        return call.command().changes() || call.id() != null ? new ShardProcessor(call) : new WithoutBackup(call);
    }

    @Override
    public @Nullable Result process(Map.Entry<String, ShardValue> entry) {
        response = run(entry);
        return hasTravelled() ? new Result(response) : null;
    }

    private Response run(Map.Entry<String, ShardValue> entry) {
        MemberMemory memory = MemberMemory.of(member());
        Host host = memory.host();
        if (value().command().changes() && awaitsBackup(entry)) {
            return new Response.AwaitsBackup();
        }
        ShardValue held = entry.getValue();
        if (held == null && value().command() instanceof Command.Claim claim) {
            held = new ShardValue(new Shard(claim.sheet()));
        }
        Response answer = held == null
                ? new Response.Unclaimed(Position.NONE)
                : memory.known(held).run(value(), host);
        if (held != null && answer instanceof Response.Applied done) {
            entry.setValue(held);
            applied = done;
        }
        // If the backup has gone during a change, the caller's retry is answered as a repeat once there is another.
        // Without one no term can begin either, so the caller need not ask every member for a term yet.
        boolean needsBackup = answer instanceof Response.Applied || answer instanceof Response.Unclaimed;
        return needsBackup && awaitsBackup(entry) ? new Response.AwaitsBackup() : answer;
    }

    private boolean awaitsBackup(Map.Entry<String, ShardValue> entry) {
        return HazelcastInternals.awaitsBackup(member(), entry.getKey());
    }

    /** Returns the response, given what Hazelcast returned. */
    Response response(@Nullable Result result) {
        return result != null ? result.value() : requireNonNull(response);
    }

    /** A repeat is backed up again too, since the backup may be what failed the first time. */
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
            super(ShardCodecs.BACKUP, applied);
        }

        @Override
        public @Nullable Result process(Map.Entry<String, ShardValue> entry) {
            MemberMemory memory = MemberMemory.of(member());
            Host host = memory.host();
            ShardValue held = entry.getValue();
            Commit commit = value().commit();
            if (commit.position().sequence() == 1
                    && commit.effect() instanceof Effect.Succession first
                    && (held == null
                            || held.value().position().history()
                                    < commit.position().history())) {
                held = new ShardValue(new Shard(first.sheet()));
            }
            if (held == null || !memory.known(held).follow(value(), host)) {
                throw HazelcastInternals.askForWholeCopy(member(), entry.getKey(), MapCheck.SHARDS);
            }
            entry.setValue(held);
            return null;
        }
    }

    static final class Result extends Encoded<Response> {
        Result() {
            this(null);
        }

        Result(@Nullable Response response) {
            super(ShardCodecs.RESPONSE, response);
        }
    }
}
