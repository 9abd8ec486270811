package io.cacheport.store;

import com.hazelcast.core.ReadOnly;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries a call to the shard's owner, and from there to its backup.
 *
 * <p>Hazelcast serialises every result, even for a caller in the same JVM, but not the processor. So a processor that
 * has not travelled keeps its answer for the caller to pick up, and returns none.
 */
@SuppressWarnings("NullAway.Init") // Hazelcast calls the empty constructors, then readData
sealed class ShardProcessor implements EntryProcessor<String, Shard, ShardProcessor.@Nullable Reply>, DataSerializable {
    private Call call;
    private boolean alone;
    private boolean travelled;
    private Shard.@Nullable Result result;
    private @Nullable Shard shard;

    ShardProcessor() {}

    static ShardProcessor of(Call call, boolean alone) {
        ShardProcessor processor = call.command().changes() ? new ShardProcessor() : new Looking();
        processor.call = call;
        processor.alone = alone;
        return processor;
    }

    @Override
    public @Nullable Reply process(Map.Entry<String, Shard> entry) {
        shard = shardIn(entry, call);
        result = shard == null
                ? new Shard.Result(new Answer.Missing(), null)
                : shard.run(call, System.currentTimeMillis(), alone);
        if (shard != null && result.stamp() != null) {
            entry.setValue(shard);
        }
        return travelled ? new Reply(result.answer()) : null;
    }

    private static @Nullable Shard shardIn(Map.Entry<String, Shard> entry, Call call) {
        Shard shard = entry.getValue();
        return shard == null && call.command() instanceof Command.Create create ? new Shard(create) : shard;
    }

    /** Returns the answer, given what Hazelcast returned. */
    Answer answer(@Nullable Reply reply) {
        return reply != null ? reply.answer : Objects.requireNonNull(result).answer();
    }

    /** Returns the shard itself, if the call ran in this JVM. */
    @Nullable
    Shard shard() {
        return shard;
    }

    @Override
    public @Nullable EntryProcessor<String, Shard, @Nullable Reply> getBackupProcessor() {
        Shard.Stamp stamp = result == null ? null : result.stamp();
        return stamp == null ? null : new Backup(call, stamp);
    }

    @Override
    public void writeData(ObjectDataOutput out) throws IOException {
        call.write(out);
    }

    @Override
    public void readData(ObjectDataInput in) throws IOException {
        call = Call.read(in);
        travelled = true;
    }

    /** For a call that changes nothing, and so has no backup. */
    static final class Looking extends ShardProcessor implements ReadOnly {}

    static final class Backup implements EntryProcessor<String, Shard, @Nullable Reply>, DataSerializable {
        private Call call;
        private Shard.Stamp stamp;

        Backup() {}

        Backup(Call call, Shard.Stamp stamp) {
            this.call = call;
            this.stamp = stamp;
        }

        @Override
        public @Nullable Reply process(Map.Entry<String, Shard> entry) {
            // A backup that has no copy yet is about to be sent a whole one.
            Shard shard = shardIn(entry, call);
            if (shard != null) {
                shard.replay(call, stamp);
                entry.setValue(shard);
            }
            return null;
        }

        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            call.write(out);
            out.writeLong(stamp.now());
            out.writeLong(stamp.owner());
        }

        @Override
        public void readData(ObjectDataInput in) throws IOException {
            call = Call.read(in);
            stamp = new Shard.Stamp(in.readLong(), in.readLong());
        }
    }

    static final class Reply implements DataSerializable {
        private Answer answer;

        Reply() {}

        Reply(Answer answer) {
            this.answer = answer;
        }

        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            Answer.write(out, answer);
        }

        @Override
        public void readData(ObjectDataInput in) throws IOException {
            answer = Answer.read(in);
        }
    }
}
