package io.cacheport.store;

import io.cacheport.memory.Account;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The chunks of a server that has no cluster. It keeps the very arrays that it is given, and hands those out. */
final class LoneChunks implements ChunkHeap, Account.Holder {
    private final Map<String, byte[]> chunks = new ConcurrentHashMap<>();
    private final Deployment server;
    private final MemoryBudget budget;
    private final Account account;

    LoneChunks(Deployment server, MemoryBudget budget) {
        this.server = server;
        this.budget = budget;
        this.account = budget.open(this);
    }

    @Override
    public boolean put(String name, byte[] chunk) {
        server.checkRunning();
        if (chunks.containsKey(name)) {
            return true;
        }
        long weight = weight(chunk);
        if (weight > budget.roomAlone()) {
            budget.audit();
            if (weight > budget.roomAlone()) {
                return false;
            }
        }
        if (chunks.putIfAbsent(name, chunk) == null) {
            account.add(weight);
            budget.trimSpare();
        }
        return true;
    }

    private static long weight(byte[] chunk) {
        return (long) HeapEstimates.CHUNK + chunk.length;
    }

    @Override
    public byte @Nullable [] get(String name) {
        byte[] chunk = chunks.get(name);
        server.checkRunning(); // or a chunk that has been released would count as lost
        return chunk;
    }

    @Override
    public boolean isWhole() {
        return true;
    }

    @Override
    public void remove(List<String> names) {
        for (String name : names) {
            byte[] chunk = chunks.remove(name);
            if (chunk != null) {
                account.add(-weight(chunk));
            }
        }
    }

    @Override
    public Set<String> names() {
        return Set.copyOf(chunks.keySet());
    }

    void release() {
        chunks.clear();
        account.close();
    }
}
