package io.cacheport.engine;

import io.cacheport.sheet.Sheet;
import io.cacheport.store.Receipt;
import io.cacheport.store.StoredTable;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Key;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fills a table's misses from a source. A hit costs nothing extra. A miss has the table watch its key, asks the source,
 * and stores the answer unless the key was changed meanwhile; other threads that miss the key wait for that one load.
 *
 * <p>The source is asked on another thread. That keeps it out of the caller's transaction, whose rows may yet be rolled
 * back, and lets the caller give up on it.
 */
public final class Loader {

    /** Where entries come from. */
    public interface Source {
        /** Returns the entry with this full key, if there is one. Any exception is a failed load. */
        Optional<Entry> load(Entry key);

        /** Returns the threads that it is asked on. */
        ExecutorService threads();

        /** Returns how long a load may take, its wait for a thread included. */
        Duration timeout();
    }

    /** What a load found, and whether a change of the key overtook it, so that later lookups must not use it. */
    private record Loaded(Optional<Entry> entry, boolean overtaken) {}

    /** A load under way, and the thread that is asking the source for it, if one is. */
    private record Load(AtomicReference<@Nullable Thread> asker, CompletableFuture<Loaded> result) {}

    private final Sheet sheet;
    private final Key key;
    private final StoredTable table;
    private final Map<String, Load> loads = new ConcurrentHashMap<>();

    Loader(Sheet sheet, StoredTable table) {
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.table = table;
    }

    /** The rows of a request, and how many of those that say {@code found} were misses until they were loaded. */
    record Answered(List<Row> rows, int loaded) {}

    /** Applies a request over what the source has for the keys that it writes, and answers its misses from there too. */
    Answered apply(Request request, Function<Request, List<Row>> apply, Source source) {
        Map<String, Optional<Entry>> answers = new HashMap<>();
        // Before anything is written, so that a failed load leaves the message undone.
        Request ready = request.writes() ? loadedFor(request, answers, source) : request;
        List<Row> rows = fill(apply.apply(ready), answers, source);
        return new Answered(rows, (int)
                answers.values().stream().filter(Optional::isPresent).count());
    }

    /** Loads each key whose first step needs its entry. Only what lookups have loaded goes into the answers. */
    private Request loadedFor(Request request, Map<String, Optional<Entry>> answers, Source source) {
        Set<String> seen = new HashSet<>();
        List<Step> lookups = new ArrayList<>();
        BitSet writes = new BitSet();
        for (Step step : request.steps()) {
            if (key.isIn(step.entry()) && seen.add(key.identity(step.entry())) && needsStoredEntry(step)) {
                lookups.add(new Step.Find(step.index(), key.of(step.entry()), List.of()));
                writes.set(step.index(), step.writes());
            }
        }
        if (lookups.isEmpty()) {
            return request;
        }
        Map<Integer, Entry> bases = new HashMap<>();
        for (Row row : table.apply(new Request(lookups), null).rows()) {
            if (!writes.get(row.index())) {
                fill(List.of(row), answers, source);
            } else if (row.action() == Action.FOUND) {
                bases.put(row.index(), row.entry());
            } else {
                loadToWrite(row.entry(), source).ifPresent(entry -> bases.put(row.index(), entry));
            }
        }
        List<Step> steps = new ArrayList<>(request.steps().size());
        for (Step step : request.steps()) {
            Entry base = bases.get(step.index());
            steps.add(base != null && step instanceof Step.Write write ? new Step.WriteOver(write, base) : step);
        }
        return new Request(steps, request.replyRoom());
    }

    private boolean needsStoredEntry(Step step) {
        if (!(step instanceof Step.Write write)) {
            return step instanceof Step.Find;
        }
        boolean keepsOrComputes =
                sheet.update() == Sheet.Update.MERGE || !sheet.formulas().isEmpty();
        return keepsOrComputes
                && sheet.dataFields().stream()
                        .anyMatch(field -> !write.entry().has(field.position())
                                && !write.unset().contains(field.position()));
    }

    /** Loads a key that is about to be written, unless it is its own loader that writes it. */
    private Optional<Entry> loadToWrite(Entry wanted, Source source) {
        Load load = loads.get(key.identity(wanted));
        return load != null && isOurCaller(load) ? Optional.empty() : load(wanted, source);
    }

    private static boolean isOurCaller(Load load) {
        return Thread.currentThread().equals(load.asker.get());
    }

    /** Loads a full key that has missed. */
    Optional<Entry> load(Entry wanted, Source source) {
        return load(key.identity(wanted), wanted, source);
    }

    private List<Row> fill(List<Row> rows, Map<String, Optional<Entry>> answers, Source source) {
        List<Row> filled = new ArrayList<>(rows.size());
        for (Row row : rows) {
            Optional<Entry> loaded = row.action() == Action.MISSED && key.isIn(row.entry())
                    ? answers.computeIfAbsent(
                            key.identity(row.entry()), identity -> load(identity, row.entry(), source))
                    : Optional.empty();
            filled.add(loaded.map(entry -> new Row(row.index(), Action.FOUND, entry))
                    .orElse(row));
        }
        return filled;
    }

    private Optional<Entry> load(String identity, Entry wanted, Source source) {
        Load ours = new Load(new AtomicReference<>(), new CompletableFuture<>());
        for (Load other = loads.putIfAbsent(identity, ours); other != null; other = loads.putIfAbsent(identity, ours)) {
            Loaded loaded = await(other, wanted);
            if (!loaded.overtaken) {
                return loaded.entry;
            }
        }
        try {
            Loaded loaded = watchAndLoad(wanted, source, ours);
            loads.remove(identity);
            ours.result.complete(loaded);
            return loaded.entry;
        } catch (RuntimeException | Error e) {
            loads.remove(identity);
            ours.result.completeExceptionally(e);
            throw e;
        }
    }

    private Loaded await(Load load, Entry wanted) {
        if (isOurCaller(load)) {
            throw new LoadException(
                    sheet.name() + ": the loader asks the cache for " + MissLog.describe(sheet, wanted)
                            + ", which it is loading; use the lookup port there",
                    null);
        }
        try {
            return load.result.get(); // whoever began it gives up in time
        } catch (ExecutionException | InterruptedException e) {
            throw failure(e);
        }
    }

    private Optional<Entry> ask(Source source, Entry wanted, Load load) {
        Future<Optional<Entry>> answer = source.threads().submit(() -> {
            load.asker.set(Thread.currentThread());
            try {
                return source.load(wanted);
            } finally {
                load.asker.set(null);
            }
        });
        try {
            return answer.get(source.timeout().toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new LoadException(
                    sheet.name() + ": the loader gave no answer for " + MissLog.describe(sheet, wanted) + " within "
                            + BigDecimal.valueOf(source.timeout().toMillis(), 3)
                                    .stripTrailingZeros()
                                    .toPlainString()
                            + " s; see that its source is up, and that no two loads wait for each other",
                    null);
        } catch (ExecutionException | InterruptedException e) {
            throw failure(e);
        } finally {
            answer.cancel(true);
        }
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

    private Loaded watchAndLoad(Entry wanted, Source source, Load load) {
        Receipt watched = table.apply(Request.of(new Step.Watch(0, wanted)), null);
        Row row = watched.rows().get(0);
        if (row.action() == Action.FOUND) {
            return new Loaded(Optional.of(row.entry()), false);
        }
        Optional<Entry> answer = ask(source, wanted, load);
        if (answer.isEmpty()) {
            return new Loaded(answer, false);
        }
        try {
            row = table.apply(Request.of(new Step.Fill(0, answer.get(), watched.version())), null)
                    .rows()
                    .get(0);
        } catch (Rejection e) {
            if (e.code() != Fault.Code.CACHE_FULL) {
                throw new LoadException(
                        sheet.name() + ": the loader's answer can't be stored: " + e.getMessage(), null);
            }
            return new Loaded(answer, false); // a full cache goes on serving lookups
        }
        return row.action() == Action.MISSED ? new Loaded(answer, true) : new Loaded(Optional.of(row.entry()), false);
    }
}
