package io.cacheport.server.http;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.server.threads.ThreadPools;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/**
 * Runs tasks that may block, in lanes, so that a lane whose tasks are stuck takes no thread that another needs.
 *
 * <p>A lane always has a thread for itself. Beyond that it borrows from a number that all lanes share, up to a
 * limit of its own. What it can't run waits in the lane, in order, without a thread. So however many requests come, the
 * threads are at most the shared ones and one for each lane that has work, and an idle server has none.
 */
final class Bulkheads implements AutoCloseable {
    private static final int OWN_THREADS = 1;
    private static final int MOST_THREADS_OF_A_LANE = 32;

    /** A request that waits for a loader holds the loader's thread too, so each of these may cost two. */
    private static final int SHARED_THREADS = 40;

    private static final int MOST_WAITING_IN_A_LANE = 4096;

    private static final class Lane {
        final Deque<Runnable> waiting = new ArrayDeque<>();
        int running;
    }

    private final ExecutorService threads = ThreadPools.elastic("CacheHttp");

    /** Only the lanes that have work. */
    @GuardedBy("this")
    private final Map<String, Lane> lanes = new HashMap<>();

    @GuardedBy("this")
    private int borrowed;

    /** Whether so much waits in a lane that new requests should be turned away. */
    synchronized boolean isFull(String name) {
        Lane lane = lanes.get(name);
        return lane != null && lane.waiting.size() >= MOST_WAITING_IN_A_LANE;
    }

    /** Returns a lane. Once the bulkheads are closed, its tasks are dropped. */
    Executor lane(String name) {
        return task -> add(name, task);
    }

    private void add(String name, Runnable task) {
        start(enter(name, task));
    }

    private synchronized List<Runnable> enter(String name, Runnable task) {
        Lane lane = lanes.computeIfAbsent(name, unused -> new Lane());
        lane.waiting.add(task);
        List<Runnable> due = new ArrayList<>(1);
        takeNext(name, lane, due);
        return due;
    }

    /** Waking a thread takes longer than most tasks, so it is done outside the lock. */
    private void start(List<Runnable> due) {
        due.forEach(threads::execute);
    }

    @GuardedBy("this")
    private void takeNext(String name, Lane lane, List<Runnable> due) {
        boolean borrows = lane.running >= OWN_THREADS;
        if (lane.waiting.isEmpty()
                || lane.running == MOST_THREADS_OF_A_LANE
                || (borrows && borrowed == SHARED_THREADS)) {
            return;
        }
        Runnable task = lane.waiting.remove();
        lane.running++;
        borrowed += borrows ? 1 : 0;
        due.add(() -> {
            try {
                task.run();
            } finally {
                start(finish(name, lane));
            }
        });
    }

    private synchronized List<Runnable> finish(String name, Lane lane) {
        borrowed -= --lane.running >= OWN_THREADS ? 1 : 0;
        List<Runnable> due = new ArrayList<>(0);
        takeNext(name, lane, due);
        if (lane.running == 0) {
            lanes.remove(name);
        }
        if (borrowed < SHARED_THREADS) {
            for (Map.Entry<String, Lane> other : lanes.entrySet()) {
                takeNext(other.getKey(), other.getValue(), due);
            }
        }
        return due;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
