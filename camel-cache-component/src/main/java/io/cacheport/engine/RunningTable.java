package io.cacheport.engine;

import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Size;
import io.cacheport.store.Store;
import io.cacheport.store.StoredTable;
import io.cacheport.table.Entry;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A running cache of entries. */
public final class RunningTable extends RunningCache {
    private final StoredTable table;
    private final BooleanSupplier isHeard;
    private final Loader loader;
    private final MissLog missLog;

    RunningTable(Sheet sheet, Store store, Consumer<List<Row>> announce, BooleanSupplier isHeard) {
        super(sheet);
        this.table = store.open(sheet, counting(announce));
        this.isHeard = isHeard;
        this.loader = new Loader(sheet, table);
        this.missLog = new MissLog(sheet);
    }

    /** Makes the table that takes over from another, with its entries, under a sheet that may. */
    RunningTable(Sheet sheet, RunningTable before, Consumer<List<Row>> announce) {
        super(sheet, before);
        this.table = before.table.with(sheet, counting(announce));
        this.isHeard = before.isHeard;
        this.loader = new Loader(sheet, table);
        this.missLog = new MissLog(sheet);
    }

    private Consumer<List<Row>> counting(Consumer<List<Row>> announce) {
        return departed -> {
            count(Counter.EVICTIONS, departed.size());
            announce.accept(departed);
        };
    }

    /** Asks a source for a full key that has missed, and stores what it has if there is room. */
    public Optional<Entry> load(Entry key, Loader.Source source) {
        return loader.load(key, source);
    }

    /**
     * Carries out a message, and counts its rows.
     *
     * @param id makes a message that writes safe to repeat
     * @param source what to ask for a full key that misses, if anything
     * @throws Rejection if the table refuses it
     */
    public List<Row> apply(Request request, @Nullable RequestId id, ReplyBudget reply, Loader.@Nullable Source source) {
        Function<Request, List<Row>> apply = ready -> reply.run(
                ready, !table.isLocal(), sized -> table.apply(sized, id).rows());
        Loader.Answered answered =
                source == null ? new Loader.Answered(apply.apply(request), 0) : loader.apply(request, apply, source);
        tally(
                answered.rows(),
                answered.loaded(),
                !request.steps().isEmpty() && request.steps().get(0) instanceof Step.Delete);
        return answered.rows();
    }

    /** Counts rows, and logs the misses. A loaded entry was a miss, whatever its row says; a delete is no lookup. */
    public void tally(List<Row> rows, int loaded, boolean deletes) {
        int hits = 0;
        int misses = 0;
        int adds = 0;
        int updates = 0;
        for (Row row : rows) {
            switch (row.action()) {
                case FOUND -> hits++;
                case ADDED -> adds++;
                case UPDATED -> updates++;
                case MISSED -> {
                    misses++;
                    missLog.missed(row.entry());
                }
                default -> {}
            }
        }
        count(Counter.HITS, hits - loaded);
        count(Counter.MISSES, deletes ? 0 : misses + loaded);
        count(Counter.ADDS, adds);
        count(Counter.UPDATES, updates);
        count(Counter.DELETES, rows.size() - hits - misses - adds - updates);
    }

    /** Returns the table itself, which counts nothing and asks no loader. */
    public StoredTable table() {
        return table;
    }

    @Override
    public Size size() {
        return table.size();
    }

    @Override
    long removeAll(@Nullable RequestId id) {
        return table.clear(id);
    }

    @Override
    long sweep() {
        return isHeard.getAsBoolean() ? table.sweep() : 0;
    }

    @Override
    void close() {
        super.close();
        table.close();
    }
}
