package io.cacheport.engine;

import io.cacheport.sheet.Sheet;
import io.cacheport.store.TableClient;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Key;
import io.cacheport.table.LoaderHint;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.time.Deadline;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads keys that have missed. It has the table watch each key, asks the loader, and stores the answer unless the key was
 * changed meanwhile. Other threads that miss the key wait for that one load.
 *
 * <p>The loader is asked on other threads. That keeps it out of the caller's transaction, whose rows may yet be rolled back,
 * lets the caller give up on it, and lets one message's misses be asked for side by side.
 */
final class KeyLoads {
    private static final int CALLS_AT_ONCE = 16;

    /** The table watches only a limited number of keys. */
    private static final int KEYS_AT_ONCE = 5000;

    /**
     * The result of a load.
     *
     * @param entry the entry, or null if there is none; after a failure, an expired entry to fall back on
     * @param overtaken whether the key was changed during the load, so that later lookups must not use this result
     */
    record Loaded(
            @Nullable Entry entry,
            boolean overtaken,
            @Nullable RuntimeException failure) {
        static Loaded of(@Nullable Entry entry) {
            return new Loaded(entry, false, null);
        }

        /** Throws the failure, if any, for a write: an expired entry is good enough to show, but not to build on. */
        void checkFresh() {
            if (failure != null) {
                throw failure;
            }
        }
    }

    /** A load under way. */
    private static final class Load {
        final String identity;
        final Entry key;
        final CompletableFuture<Loaded> result = new CompletableFuture<>();
        volatile @Nullable Thread asker;

        @Nullable
        Entry expired;

        Load(String identity, Entry key) {
            this.identity = identity;
            this.key = key;
        }
    }

    private final Sheet sheet;
    private final Key key;
    private final TableClient table;
    private final Map<String, Load> underWay = new ConcurrentHashMap<>();

    KeyLoads(Sheet sheet, TableClient table) {
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.table = table;
    }

    /**
     * Whether this thread is inside the loader's call for a key. Only the thread shows that: the loader's route may come
     * back to the cache with a new exchange.
     */
    boolean isBeingAskedHere(String identity) {
        Load load = underWay.get(identity);
        return load != null && Thread.currentThread().equals(load.asker);
    }

    /**
     * Loads full keys, by their identity. It stops after a failure that has nothing to fall back on.
     *
     * @param isRefresh whether to also load keys whose stored entry is due for a refresh
     */
    Map<String, Loaded> load(Map<String, Entry> keys, Loader.Backend source, boolean isRefresh) {
        Map<String, Loaded> results = new LinkedHashMap<>();
        Deque<Load> waiting = new ArrayDeque<>();
        keys.forEach((identity, wanted) -> waiting.add(new Load(identity, wanted)));
        int atOnce = Math.min(CALLS_AT_ONCE * Math.max(sheet.loading().batch(), 1), KEYS_AT_ONCE);
        for (boolean failed = false; !waiting.isEmpty() && !failed; ) {
            List<Load> ours = new ArrayList<>();
            Set<Load> others = new LinkedHashSet<>();
            while (ours.size() < atOnce && !waiting.isEmpty()) {
                Load load = waiting.remove();
                Load other = underWay.putIfAbsent(load.identity, load);
                if (other == null) {
                    ours.add(load);
                } else {
                    others.add(other);
                }
            }
            run(ours, source, isRefresh);
            for (Load load : Stream.concat(ours.stream(), others.stream()).toList()) {
                Loaded loaded = await(load);
                if (loaded.overtaken && others.contains(load)) {
                    waiting.add(new Load(load.identity, load.key));
                } else {
                    results.put(load.identity, loaded);
                    failed |= loaded.failure != null && (loaded.entry == null || isRefresh);
                }
            }
        }
        return results;
    }

    private Loaded await(Load load) {
        if (!load.result.isDone() && Thread.currentThread().equals(load.asker)) {
            throw new LoadException(
                    sheet.name() + ": the loader asks the cache for " + key.describe(load.key)
                            + ", which it is loading; use the lookup port there",
                    null);
        }
        try {
            return load.result.get(); // whoever began it gives up in time
        } catch (ExecutionException | InterruptedException e) {
            throw failure(e);
        }
    }

    private void run(List<Load> loads, Loader.Backend source, boolean isRefresh) {
        long token = ThreadLocalRandom.current().nextLong();
        try {
            store(ask(watch(loads, token, isRefresh), source), token);
        } catch (RuntimeException | Error e) {
            loads.forEach(load -> {
                underWay.remove(load.identity, load);
                load.result.completeExceptionally(e);
            });
            throw e;
        }
    }

    private void end(Load load, Loaded loaded) {
        underWay.remove(load.identity, load);
        load.result.complete(loaded);
    }

    /** Returns the loads that the table still has no answer for. */
    private List<Load> watch(List<Load> loads, long token, boolean isRefresh) {
        List<Step> steps = new ArrayList<>();
        loads.forEach(load -> steps.add(new Step.Watch(steps.size(), load.key, token)));
        List<Load> unanswered = new ArrayList<>();
        for (Row row : apply(steps)) {
            Load load = loads.get(row.index());
            if (row.action() == Action.FOUND && !(isRefresh && row.hint() == LoaderHint.REFRESH)) {
                end(load, Loaded.of(row.entry()));
            } else if (row.hint() == LoaderHint.KNOWN_MISS) {
                end(load, Loaded.of(null));
            } else {
                load.expired = row.action() == Action.MISSED ? null : row.entry();
                unanswered.add(load);
            }
        }
        return unanswered;
    }

    private List<Row> apply(List<Step> steps) {
        return steps.isEmpty()
                ? List.of()
                : table.apply(new Request(steps), null).rows();
    }

    /** Returns the loader's answers. The loads for which the loader fails are ended here. */
    private Map<Load, Step.@Nullable Write> ask(List<Load> loads, Loader.Backend source) {
        Deadline deadline = table.clock().deadlineIn(sheet.loading().timeout());
        int size = Math.max(sheet.loading().batch(), 1);
        Map<List<Load>, Future<Map<String, Step.Write>>> calls = new LinkedHashMap<>();
        Map<Load, Step.@Nullable Write> answers = new LinkedHashMap<>();
        try {
            for (int from = 0; from < loads.size(); from += size) {
                List<Load> batch = loads.subList(from, Math.min(from + size, loads.size()));
                calls.put(batch, source.threads().submit(() -> call(batch, source)));
            }
            calls.forEach((batch, call) -> {
                try {
                    Map<String, Step.Write> found = call.get(deadline.nanosLeft(), TimeUnit.NANOSECONDS);
                    batch.forEach(load -> answers.put(load, found.get(load.identity)));
                } catch (ExecutionException | InterruptedException | TimeoutException e) {
                    RuntimeException failure = e instanceof TimeoutException ? timedOut(batch.get(0)) : failure(e);
                    batch.forEach(load -> end(load, new Loaded(load.expired, false, failure)));
                }
            });
        } finally {
            calls.values().forEach(call -> call.cancel(true));
        }
        return answers;
    }

    private static Map<String, Step.Write> call(List<Load> batch, Loader.Backend source) {
        batch.forEach(load -> load.asker = Thread.currentThread());
        try {
            return source.load(batch.stream().map(load -> load.key).toList());
        } finally {
            batch.forEach(load -> load.asker = null);
        }
    }

    private LoadException timedOut(Load load) {
        String seconds = BigDecimal.valueOf(sheet.loading().timeout().toMillis(), 3)
                .stripTrailingZeros()
                .toPlainString();
        return new LoadException(
                sheet.name() + ": the loader gave no answer for " + key.describe(load.key) + " within " + seconds
                        + " s; see that its source is up, and that no two loads wait for each other",
                null);
    }

    private RuntimeException failure(Exception ofWait) {
        if (ofWait instanceof InterruptedException) {
            Thread.currentThread().interrupt();
            return new LoadException(sheet.name() + ": interrupted while waiting for a load", ofWait);
        }
        return ofWait.getCause() instanceof RuntimeException failure
                ? failure
                : new LoadException(sheet.name() + ": the load that this message waited for failed", ofWait.getCause());
    }

    private void store(Map<Load, Step.@Nullable Write> answers, long token) {
        List<Load> loads = List.copyOf(answers.keySet());
        List<Step> fills = new ArrayList<>();
        answers.forEach((load, answer) -> fills.add(
                answer == null
                        ? new Step.Fill(fills.size(), load.key, false, 0, token)
                        : new Step.Fill(
                                fills.size(),
                                answer.entry(),
                                true,
                                answer.options().life(),
                                token)));
        try {
            for (Row row : apply(fills)) {
                Load load = loads.get(row.index());
                boolean overtaken = row.action() == Action.STALE;
                Entry entry =
                        overtaken ? entryOf(answers.get(load)) : row.action() == Action.MISSED ? null : row.entry();
                end(load, new Loaded(entry, overtaken, null));
            }
        } catch (Rejection e) {
            if (e.code() != Fault.Code.CACHE_FULL) {
                throw new LoadException(
                        sheet.name() + ": the loader's answer can't be stored: " + e.getMessage(), null);
            }
            answers.forEach(
                    (load, answer) -> end(load, Loaded.of(entryOf(answer)))); // a full cache goes on serving lookups
        }
    }

    private static @Nullable Entry entryOf(Step.@Nullable Write answer) {
        return answer == null ? null : answer.entry();
    }
}
