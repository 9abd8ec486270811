package io.cacheport.store.sharding;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Picks the best of the matches that several shards have found for one lookup. It puts them into a table of their own and
 * repeats the lookup there, so that the rules of matching stay in one place.
 */
final class BestMatch {
    /** No time passes in that table, and a life of their own keeps its entries from ending by a field. */
    private static final long LIFE_MILLIS = 1;

    private BestMatch() {}

    /** Returns rows, which are in the order of their steps, with only those that one shard would have given. */
    static List<Row> among(List<Row> rows, ShardedRequest request) {
        Sheet sheet = request.sheet();
        if (request.onEveryShard().isEmpty() || sheet.lookups().matching() == null) {
            return rows;
        }
        Map<Integer, Step> lookups = new HashMap<>();
        for (Step step : request.whole().steps()) {
            if (step instanceof Step.Find
                    && request.onEveryShard().get(step.index())
                    && request.key().isIn(step.entry())) {
                lookups.put(step.index(), step);
            }
        }
        List<Row> best = new ArrayList<>(rows.size());
        for (int from = 0, to = 0; from < rows.size(); from = to) {
            while (to < rows.size() && rows.get(to).index() == rows.get(from).index()) {
                to++;
            }
            Step lookup = lookups.get(rows.get(from).index());
            List<Row> found = rows.subList(from, to);
            best.addAll(lookup == null || found.size() == 1 ? found : pick(sheet, lookup, found));
        }
        return best;
    }

    private static List<Row> pick(Sheet sheet, Step lookup, List<Row> found) {
        Table candidates = new Table(sheet);
        candidates.replay(
                found.stream()
                        .filter(row -> row.action() == Action.FOUND)
                        .map(row -> new Change(ChangeKind.ADDED, row.entry(), null, LIFE_MILLIS))
                        .toList(),
                0);
        return candidates.apply(Request.of(lookup), 0, Table.GrowthLimit.NONE).rows();
    }
}
