package io.cacheport.camel.identity;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Condition;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;

/**
 * The hashes by which a part of a split is matched with an earlier delivery's. Databases keep them, so they must never
 * change. They go by the names of fields, and by no order of fields or entries.
 */
final class PartHashes {
    private PartHashes() {}

    /** Returns a hash of the keys that a request writes. */
    static long keys(Sheet sheet, Key key, Request request) {
        long sum = 0;
        for (Step step : request.steps()) {
            if (step.writes()) {
                sum += StableHash.mix(
                        key.isIn(step.entry()) ? StableHash.of(key.identity(step.entry())) : of(sheet, step, true));
            }
        }
        return sum;
    }

    /**
     * Returns a hash of what its writes do: which fields they give, and the values that the table computes, checks or orders by.
     * Other values are left out, as a route may put the time or a random id there.
     */
    static int amounts(Sheet sheet, Request request) {
        return of(sheet, request, false);
    }

    /** Returns a hash of all the values that it writes. */
    static int values(Sheet sheet, Request request) {
        return of(sheet, request, true);
    }

    private static int of(Sheet sheet, Request request, boolean allValues) {
        long sum = 0;
        for (Step step : request.steps()) {
            sum += step.writes() ? StableHash.mix(of(sheet, step, allValues)) : 0;
        }
        return (int) sum;
    }

    private static long of(Sheet sheet, Step step, boolean allValues) {
        long sum = step instanceof Step.Write ? 0 : 1;
        Condition condition = step instanceof Step.Write write
                ? write.options().condition()
                : step instanceof Step.Delete delete ? delete.options().condition() : null;
        if (condition != null) {
            sum += StableHash.mix(
                    of(sheet, new Step.Write(0, condition.values(), condition.lacking(), WriteOptions.NONE), true)
                            + (condition.present() ? 1 : 2));
        }
        for (Field field : sheet.fields()) {
            if (step.entry().has(field.position())) {
                String text = allValues || decides(sheet, field) ? step.entry().text(field.position()) : null;
                sum += StableHash.mix(
                        StableHash.of(field.name()) + (text == null ? 0 : StableHash.mix(StableHash.of(text))));
            } else if (step instanceof Step.Write write && write.unset().contains(field.position())) {
                sum -= StableHash.of(field.name());
            }
        }
        return sum;
    }

    private static boolean decides(Sheet sheet, Field field) {
        return field.isKey()
                || field.compute() != null
                || sheet.isRead(field)
                || sheet.lookups().unique().contains(field)
                || (sheet.versioning() != null && sheet.versioning().field().equals(field));
    }
}
