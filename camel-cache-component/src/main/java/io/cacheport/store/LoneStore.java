package io.cacheport.store;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.clear.ClearBoard;
import io.cacheport.store.clear.LoneClearBoard;
import io.cacheport.store.roster.Retirement;
import io.cacheport.store.roster.ServerList;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The store of a server that has no cluster. It is plain heap, with no thread or socket, and ends when it is closed. */
public final class LoneStore implements Store {
    private final Deployment.Lone deployment = new Deployment.Lone();
    private final TransportFactory transports;
    private final Map<String, LoneChunks> chunks = new ConcurrentHashMap<>();

    public LoneStore(MemoryBudget budget, Clock clock) {
        transports = new TransportFactory(deployment, new ShardEnvironment(budget, false, clock));
    }

    @Override
    public TransportFactory transports() {
        return transports;
    }

    @Override
    public boolean isRunning() {
        return deployment.isRunning();
    }

    @Override
    public @Nullable String trouble() {
        return isRunning() ? null : Deployment.Lone.STOPPED;
    }

    @Override
    public int members() {
        return 1;
    }

    @Override
    public String defaultServerId() {
        return "local";
    }

    @Override
    public ServerList servers(String serverId) {
        return new ServerList(1, List.of(new ServerList.Server(serverId, null, true)));
    }

    @Override
    public Retirement retire(String id, String serverId) {
        return id.equals(serverId) ? Retirement.RUNNING : Retirement.UNKNOWN;
    }

    @Override
    public ChunkHeap openChunks(Sheet documents) {
        return chunks.computeIfAbsent(documents.name(), unused -> new LoneChunks(deployment, budget()));
    }

    @Override
    public ClearBoard openClearBoard() {
        return new LoneClearBoard();
    }

    @Override
    public void close() {
        transports.close();
        deployment.stop();
        chunks.values().forEach(LoneChunks::release);
    }
}
