package io.cacheport.store.hazelcast;

import com.hazelcast.map.EntryProcessor;
import io.cacheport.shard.Shard;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the owner's copy and its backup with a shard that was read from a database, unless the owner's copy is at
 * least as recent.
 */
public sealed class ShardInstall extends MemberTask<Shard> implements EntryProcessor<String, ShardValue, Boolean> {
    private boolean isInstalled;

    ShardInstall() {
        this(null);
    }

    public ShardInstall(@Nullable Shard shard) {
        super(Shard.CODEC, shard);
    }

    @Override
    public Boolean process(Map.Entry<String, ShardValue> entry) {
        isInstalled = new ShardProcessor.Slot(member(), entry).install(value());
        return isInstalled;
    }

    @Override
    public @Nullable EntryProcessor<String, ShardValue, Boolean> getBackupProcessor() {
        return isInstalled ? new Backup(value()) : null;
    }

    static final class Backup extends ShardInstall {
        Backup() {}

        Backup(Shard shard) {
            super(shard);
        }

        @Override
        public Boolean process(Map.Entry<String, ShardValue> entry) {
            entry.setValue(new ShardValue(value()));
            return true;
        }
    }
}
