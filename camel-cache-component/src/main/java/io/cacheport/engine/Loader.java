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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/**
 * Fills a table's misses from a source. A hit costs nothing extra. A miss has the table watch its key, asks the source, and stores
 * the answer unless the key was changed meanwhile; other threads that miss the key wait for that one load.
 */
public final class Loader {

    /** Where entries come from. */
    public interface Source {
        /** Returns the entry with this full key, if there is one. Any exception is a failed load. */
        Optional<Entry> load(Entry key);
    }

    /** What a load found, and whether a change of the key overtook it, so that later lookups must not use it. */
    private record Loaded(Optional<Entry> entry, boolean overtaken) {}

    private record Load(Thread thread, CompletableFuture<Loaded> result) {}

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

    /** Applies a request, and answers each full key that missed with what the source has for it. */
    Answered apply(Request request, Supplier<List<Row>> apply, Source source) {
        Map<String, Optional<Entry>> answers = new HashMap<>();
        if (request.writes()) {
            // Before anything is written, so that a failed load leaves the message undone.
            fill(table.apply(lookupsOfUnwrittenKeys(request), null).rows(), answers, source);
        }
        List<Row> rows = fill(apply.get(), answers, source);
        return new Answered(rows, (int)
                answers.values().stream().filter(Optional::isPresent).count());
    }

    private Request lookupsOfUnwrittenKeys(Request request) {
        Set<String> written = new HashSet<>();
        List<Step> lookups = new ArrayList<>();
        for (Step step : request.steps()) {
            if (key.isIn(step.entry()) && written.add(key.identity(step.entry())) && step instanceof Step.Find) {
                lookups.add(step);
            }
        }
        return new Request(lookups);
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
        Load ours = new Load(Thread.currentThread(), new CompletableFuture<>());
        for (Load other = loads.putIfAbsent(identity, ours); other != null; other = loads.putIfAbsent(identity, ours)) {
            Loaded loaded = await(other, wanted);
            if (!loaded.overtaken) {
                return loaded.entry;
            }
        }
        try {
            Loaded loaded = watchAndLoad(wanted, source);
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
        if (load.thread.equals(Thread.currentThread())) {
            throw new LoadException(
                    sheet.name() + ": the loader asks the cache for " + MissLog.describe(sheet, wanted)
                            + ", which it is loading; use the lookup port there",
                    null);
        }
        try {
            return load.result.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure
                    ? failure
                    : new LoadException(sheet.name() + ": the load that this lookup waited for failed", e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LoadException(sheet.name() + ": interrupted while waiting for a load", e);
        }
    }

    private Loaded watchAndLoad(Entry wanted, Source source) {
        Receipt watched = table.apply(Request.of(new Step.Watch(0, wanted)), null);
        Row row = watched.rows().get(0);
        if (row.action() == Action.FOUND) {
            return new Loaded(Optional.of(row.entry()), false);
        }
        Optional<Entry> answer = source.load(wanted);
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
