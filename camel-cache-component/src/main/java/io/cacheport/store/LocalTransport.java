package io.cacheport.store;

import io.cacheport.sheet.Sheet;

/** Holds the shard of a {@code "scope": "node"} cache, which no other server sees. */
final class LocalTransport implements Transport {
    private final Shard shard;
    private final boolean alone;

    LocalTransport(Sheet sheet, boolean alone) {
        this.shard = new Shard(new Command.Create(sheet, 0));
        this.alone = alone;
    }

    @Override
    public Answer send(Call call) {
        return shard.run(call, System.currentTimeMillis(), alone).answer();
    }

    @Override
    public void close() {
        shard.release();
    }
}
