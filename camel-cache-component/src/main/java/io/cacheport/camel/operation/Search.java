package io.cacheport.camel.operation;

import io.cacheport.camel.Port;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Key;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What {@code get} and {@code enrich} look an entry up by.
 *
 * @param names the names by which a record gives the fields that no expression gives
 * @param fields the key fields and indexed fields to search by, or none for a lookup of the whole key
 * @param matchesAll whether the result is a list of every match
 */
public record Search(FieldNames names, List<Field> fields, boolean matchesAll) {
    /**
     * Works out a search.
     *
     * @param fixed the fields that the endpoint's own expressions give
     * @throws ValueException if a field can't be searched by
     */
    static Search of(Sheet sheet, Port port, Map<Field, NodePath> join, Set<Field> fixed, boolean matchesAll) {
        List<Field> named =
                Stream.concat(join.keySet().stream(), fixed.stream()).toList();
        if (named.isEmpty()) {
            return new Search(sheet.keyNames(), List.of(), matchesAll);
        }
        for (Field field : named) {
            if (join.containsKey(field) && fixed.contains(field)) {
                throw ValueException.invalid("both join and key give " + Words.quote(field.name()) + "; keep one");
            }
            if (!field.isKey() && !sheet.lookups().indexed().contains(field)) {
                throw ValueException.invalid(Words.quote(field.name())
                        + " is no key field, and has no index; give it \"index\": true in the sheet");
            }
        }
        // A record gives the rest of the key under its own names, unless the options ask for more than one key's entry.
        boolean isWholeKey = named.stream().allMatch(Field::isKey)
                && (named.size() == sheet.keyFields().size() || (port == Port.ENRICH && !matchesAll));
        List<Field> inRecord = (isWholeKey ? sheet.keyFields() : named)
                .stream().filter(field -> !fixed.contains(field)).toList();
        return new Search(new FieldNames(inRecord, join), isWholeKey ? List.of() : named, matchesAll);
    }

    /** Rejects a message that has several matches for a record, unless it has asked for them all. */
    void rejectSeveral(Sheet sheet, Request request, List<Row> rows) {
        if (matchesAll || rows.size() == request.steps().size()) {
            return;
        }
        Key key = new Key(sheet);
        List<Fault> faults = new ArrayList<>();
        int next = 0;
        for (Step step : request.steps()) {
            int first = next;
            next = endOfRecord(rows, first, step.index());
            if (next - first > 1 && faults.size() < Limits.FAULTS) {
                faults.add(Fault.of(
                        sheet,
                        step.index(),
                        Fault.Code.CONFLICT,
                        null,
                        (next - first) + " entries have " + Key.ofAll(sheet).describe(step.entry()) + ", such as ("
                                + key.describe(rows.get(first).entry()) + ") and ("
                                + key.describe(rows.get(first + 1).entry())
                                + "); look up by more fields, or take them all with matches=all"));
            }
        }
        if (!faults.isEmpty()) {
            throw new Rejection(faults);
        }
    }

    /** Rejects a message that has a record with no match. A record that lacks a field to look up by has no row. */
    void rejectMisses(Sheet sheet, Request request, List<Row> rows) {
        List<Fault> faults = new ArrayList<>();
        int records = request.steps().size() + request.passedOver();
        for (int index = 0, next = 0; index < records && faults.size() < Limits.FAULTS; index++) {
            int first = next;
            next = endOfRecord(rows, first, index);
            Row row = next > first ? rows.get(first) : null;
            if (row == null) {

                faults.add(Fault.of(sheet, index, Fault.Code.NOT_FOUND, null, whatIsLacking(sheet)));
            } else if (row.action() == Action.MISSED) {
                faults.add(Fault.ofMiss(sheet, index, row.entry()));
            }
        }
        if (!faults.isEmpty()) {
            throw new Rejection(faults);
        }
    }

    private String whatIsLacking(Sheet sheet) {
        if (!fields.isEmpty()) {
            return "not all of " + fields + " are given";
        }
        List<Field> unnamed = names.byOwnName();
        return unnamed.isEmpty() || unnamed.size() == sheet.keyFields().size()
                ? "the full key is not given"
                : "the full key is not given; besides what the options name, a record needs " + unnamed
                        + ", unless you set matches=all";
    }

    /** Returns the place after the rows of a record, which start at {@code first} if it has any. */
    static int endOfRecord(List<Row> rows, int first, int index) {
        int end = first;
        while (end < rows.size() && rows.get(end).index() == index) {
            end++;
        }
        return end;
    }
}
