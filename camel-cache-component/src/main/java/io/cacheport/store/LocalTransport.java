package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Host;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.sheet.Sheet;

/**
 * Runs calls on the caller's thread, on a shard that no other server sees and that never moves: that of a {@code "scope":
 * "node"} cache, or any on the private member. No answer can be lost on the way, so nothing is retried.
 */
final class LocalTransport implements Transport {
    private final Shard shard;
    private final Host host;
    private final Runnable checkRunning;

    LocalTransport(Sheet sheet, Host host, Runnable checkRunning) {
        this.shard = new Shard(sheet);
        this.host = host;
        this.checkRunning = checkRunning;
        shard.charge(host);
    }

    @Override
    public Response send(Call call) {
        checkRunning.run();
        return shard.run(call, host);
    }

    @Override
    public void close() {
        shard.release();
    }
}
