package io.cacheport.engine;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.sheet.Sheet;
import io.cacheport.store.Receipt;
import io.cacheport.store.SheetChanged;
import io.cacheport.store.TableClient;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.LoaderHint;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what a message needs from a table's loader, and answers its misses from there. A hit costs nothing extra unless its message writes. */
public final class Loader {
    private static final Logger LOG = LoggerFactory.getLogger(Loader.class);
    private static final int MOST_KEYS_DUE = 10_000;
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

    /** Where entries come from. */
    public interface Backend {
        /**
         * Returns the entries that exist for some full keys, by their {@link Key#identity}. Any exception is a failed
         * load.
         */
        Map<String, Step.Write> load(List<Entry> keys);

        /** Returns the threads that {@link #load} is called on. */
        ExecutorService threads();
    }

    /** The rows of a request, and how many of those that say {@code found} were misses until they were loaded. */
    record Answered(List<Row> rows, int loaded, boolean isRepeat) {
        Answered(Receipt receipt) {
            this(receipt.rows(), 0, receipt.isRepeat());
        }
    }

    private final Sheet sheet;
    private final Key key;
    private final TableClient table;
    private final KeyLoads loads;

    /**
     * The keys whose lookups have been answered, and that wait to be reloaded in the background. One task at a time
     * works through them.
     */
    private final Map<String, Entry> due = new ConcurrentHashMap<>();

    private final AtomicBoolean isRefreshing = new AtomicBoolean();
    private volatile Deadline pausedUntil;

    Loader(Sheet sheet, TableClient table) {
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.table = table;
        this.pausedUntil = table.clock().deadlineIn(Duration.ZERO);
        this.loads = new KeyLoads(sheet, table);
    }

    /** Loads the keys that a request writes, applies the request on top of them, and then loads its misses. */
    Answered apply(Request request, Function<Request, Receipt> apply, Backend source) {
        Map<String, KeyLoads.Loaded> loaded = new HashMap<>();
        // Load before anything is written, so that a failed load leaves the message unapplied.
        Request ready = request.writes() ? loadedFor(request, loaded, source) : request;
        Receipt receipt = apply.apply(ready);
        List<Row> rows = receipt.rows();
        if (loaded.isEmpty() && !anyNeedsLoad(rows)) {
            return new Answered(receipt);
        }
        BitSet lookups = new BitSet();
        request.steps().forEach(step -> lookups.set(step.index(), step instanceof Step.Find && key.isIn(step.entry())));
        List<Row> answered;
        try {
            answered = fill(rows, lookups, loaded, source);
        } catch (SheetChanged e) {
            if (!request.writes()) {
                throw e;
            }
            // The message must not be applied again. Its lookups were loaded first, so these are keys that it has
            // removed.
            answered = rows;
        }
        return new Answered(
                answered,
                (int) loaded.values().stream()
                        .filter(each -> each.entry() != null)
                        .count(),
                receipt.isRepeat());
    }

    /**
     * Returns the request with the entries that its steps build on. Only entries loaded for its lookups go into
     * {@code loaded}.
     */
    private Request loadedFor(Request request, Map<String, KeyLoads.Loaded> loaded, Backend source) {
        List<Step> lookups = LoadPlan.lookupsAmongOverwrites(sheet, key, request);
        List<Row> misses = lookups == null ? null : missesIn(lookUp(lookups));
        if (misses != null && misses.isEmpty()) {
            return request;
        }
        LoadPlan plan = new LoadPlan(sheet, key, request);
        List<Row> rows = misses == null
                ? lookUp(plan.lookups())
                : misses.stream()
                        .filter(row -> plan.isLookedUpFirst(key.identity(row.entry())))
                        .toList();
        Map<String, KeyLoads.Loaded> entries = new HashMap<>();
        for (Row row : rows) {
            if (row.action() == Action.FOUND && plan.buildsOnEntries()) {
                entries.put(key.identity(row.entry()), KeyLoads.Loaded.of(row.entry()));
            }
        }
        // A loader that writes the key that it is loading must not wait for itself.
        Predicate<String> mayWait = identity -> plan.isLookedUpFirst(identity) || !loads.isBeingAskedHere(identity);
        loadMisses(
                        rows.stream()
                                .filter(row ->
                                        row.action() == Action.MISSED && mayWait.test(key.identity(row.entry()))),
                        source)
                .forEach((identity, load) -> {
                    entries.put(identity, load);
                    if (plan.isLookedUpFirst(identity)) {
                        loaded.put(identity, load);
                    }
                });
        return plan.over(entries);
    }

    private List<Row> lookUp(List<Step> lookups) {
        return lookups.isEmpty()
                ? List.of()
                : table.apply(new Request(lookups), null).rows();
    }

    private static List<Row> missesIn(List<Row> rows) {
        List<Row> misses = new ArrayList<>(0);
        for (Row row : rows) {
            if (row.action() == Action.MISSED) {
                misses.add(row);
            }
        }
        return misses;
    }

    private static boolean anyNeedsLoad(List<Row> rows) {
        for (Row row : rows) {
            if (row.action() == Action.MISSED || row.hint() == LoaderHint.REFRESH) {
                return true;
            }
        }
        return false;
    }

    /**
     * Loads the keys of the rows that are misses.
     *
     * @throws RuntimeException what the loader failed with, unless there is an expired entry to fall back on
     */
    private Map<String, KeyLoads.Loaded> loadMisses(Stream<Row> rows, Backend source) {
        Map<String, Entry> keys = new LinkedHashMap<>();
        rows.filter(row -> row.action() == Action.MISSED && row.hint() != LoaderHint.KNOWN_MISS)
                .forEach(row -> keys.put(key.identity(row.entry()), row.entry()));
        Map<String, KeyLoads.Loaded> loaded = loads.load(keys, source, false);
        for (KeyLoads.Loaded each : loaded.values()) {
            if (each.failure() != null && each.entry() == null) {
                throw each.failure();
            }
        }
        noteFailures(loaded);
        return loaded;
    }

    /**
     * Returns a lookup's row as the loader leaves it.
     *
     * @param toWrite whether a write will build on it
     */
    Row load(Row row, Backend source, boolean toWrite) {
        Map<String, KeyLoads.Loaded> loaded = new HashMap<>();
        BitSet lookups = new BitSet();
        lookups.set(row.index());
        Row filled = fill(List.of(row), lookups, loaded, source).get(0);
        if (toWrite) {
            loaded.values().forEach(KeyLoads.Loaded::checkFresh);
        }
        return filled;
    }

    private List<Row> fill(List<Row> rows, BitSet lookups, Map<String, KeyLoads.Loaded> loaded, Backend source) {
        loaded.putAll(loadMisses(
                rows.stream()
                        .filter(row -> row.action() == Action.MISSED
                                && lookups.get(row.index())
                                && !loaded.containsKey(key.identity(row.entry()))),
                source));
        List<Row> filled = new ArrayList<>(rows.size());
        for (Row row : rows) {
            KeyLoads.Loaded load = row.action() == Action.MISSED && lookups.get(row.index())
                    ? loaded.get(key.identity(row.entry()))
                    : null;
            Entry entry = load == null ? null : load.entry();
            filled.add(entry == null ? row : new Row(row.index(), Action.FOUND, entry));
            if (row.hint() == LoaderHint.REFRESH && due.size() < MOST_KEYS_DUE && pausedUntil.hasPassed()) {
                due.putIfAbsent(key.identity(row.entry()), key.of(row.entry()));
            }
        }
        startRefreshing(source);
        return filled;
    }

    private void startRefreshing(Backend source) {
        if (!due.isEmpty() && isRefreshing.compareAndSet(false, true)) {
            source.threads().execute(() -> {
                Map<String, Entry> keys = Map.copyOf(due);
                try {
                    noteFailures(loads.load(keys, source, true));
                } catch (RuntimeException e) {
                    noteFailure(e);
                } finally {
                    due.keySet().removeAll(keys.keySet());
                    isRefreshing.set(false);
                }
                startRefreshing(source);
            });
        }
    }

    private void noteFailures(Map<String, KeyLoads.Loaded> loaded) {
        loaded.values().stream()
                .map(KeyLoads.Loaded::failure)
                .filter(Objects::nonNull)
                .findAny()
                .ifPresent(this::noteFailure);
    }

    /** Logs a failure that no sender is told of, and pauses reloading. */
    private void noteFailure(RuntimeException failure) {
        if (pausedUntil.hasPassed()) {
            pausedUntil = table.clock().deadlineIn(PAUSE_AFTER_FAILURE);
            LOG.warn(
                    "Cache {} serves old entries, as its loader fails: {}",
                    sheet.name(),
                    requireNonNullElse(failure.getCause(), failure).getClass().getName());
        }
    }
}
