package io.cacheport.table;

import io.cacheport.formula.Formula;
import io.cacheport.sheet.EntryCheck;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.sheet.Versioning;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a sheet means for a running table. */
record TableRules(
        Sheet sheet,
        int mostEntries,
        Remove remove,
        boolean merges,
        boolean recordsAccesses,
        @Nullable Key version,
        @Nullable RangeEnds ranges) {

    static TableRules of(Sheet sheet) {
        Versioning versioning = sheet.versioning();
        Threshold threshold = sheet.threshold();
        Remove remove = threshold == null ? Remove.LEAST_RECENTLY_ADDED : threshold.remove();
        return new TableRules(
                sheet,
                threshold == null ? Integer.MAX_VALUE : threshold.shareOf(sheet.shards()),
                remove,
                sheet.update() == Sheet.Update.MERGE,
                Table.lookupsChange(sheet, true),
                versioning == null ? null : Key.of(versioning.field()),
                RangeEnds.of(sheet));
    }

    /** Whether a change's version is not above the version of an entry, or of a remembered delete. */
    boolean isStale(Entry change, @Nullable Entry known) {
        return version != null
                && known != null
                && version.isIn(change)
                && version.isIn(known)
                && version.compare(change, known) <= 0;
    }

    /** Whether a change has a version below that of an entry. */
    boolean isOlder(Entry change, Entry known) {
        return isStale(change, known) && !isStale(known, change);
    }

    /**
     * Checks an entry that is being written. One that is stored already is not held to this.
     *
     * @param line its line in a file, or 0
     * @throws Rejection if it is a range that ends before it starts
     */
    void checkRange(Entry entry, int index, int line) {
        String fault = ranges == null ? null : ranges.faultOf(entry);
        if (ranges != null && fault != null) {
            throw new Rejection(List.of(Fault.of(
                    sheet, index, line, Fault.Code.INVALID_VALUE, ranges.field().name(), fault)));
        }
    }

    /** Returns why an entry, which takes the place of a stored one, breaks a check; or null if it keeps them all. */
    @Nullable
    String brokenCheck(Entry entry, Entry stored) {
        List<EntryCheck> checks = sheet.checks();
        // Unpacking costs more than one check's walks.
        Formula.Values values = checks.size() > 1 ? unpack(entry) : entry;
        Formula.Values before = checks.size() > 1 ? unpack(stored) : stored;
        for (int i = 0; i < checks.size(); i++) {
            EntryCheck check = checks.get(i);
            try {
                if (!"true".equals(check.rule().evaluate(values, before))) {
                    return check.message();
                }
            } catch (ValueException e) {
                return "the check " + Words.quote(check.message()) + " " + e.getMessage();
            }
        }
        return null;
    }

    /** Returns how many of a table's entries the threshold removes, so that it has room for so many more. */
    int surplus(int size, int more) {
        int over = size - (mostEntries - more);
        return over <= 0 ? 0 : remove == Remove.ALL ? size : over;
    }

    /** Whether a lookup counts as an access. Only some accesses are recorded as changes, for other copies to follow. */
    boolean countsAccesses() {
        return recordsAccesses || countsUses();
    }

    boolean countsUses() {
        return remove == Remove.LEAST_FREQUENTLY_ACCESSED;
    }

    boolean updatesReorder() {
        return remove == Remove.LEAST_RECENTLY_UPDATED || lookupsReorder();
    }

    boolean lookupsReorder() {
        return remove == Remove.LEAST_RECENTLY_ACCESSED;
    }

    /** Returns the entry as a write leaves it: merged or replaced, less what is unset, and with its fields computed. */
    Entry written(Step.Write write, Entry stored) {
        if (sheet.formulas().isEmpty() && write.unset().isEmpty()) {
            return merges ? write.entry().over(stored) : write.entry();
        }
        Unpacked given = unpack(write.entry());
        Unpacked before = unpack(stored);
        List<Formula> formulas = computes(given, write.unset()) ? sheet.formulas() : List.of();
        for (Formula formula : formulas) {
            given.set(formula.field().position(), compute(formula, given, before, write.index()));
        }
        Unpacked kept = merges ? before : unpack(Entry.EMPTY);
        for (Formula formula : formulas) {
            kept.set(formula.field().position(), null);
        }
        for (int field : write.unset()) {
            kept.set(field, null);
        }
        return given.over(kept);
    }

    private Unpacked unpack(Entry entry) {
        return new Unpacked(entry, sheet.fields().size());
    }

    /** A write that gives or unsets a computed field is a reset or a restore, and computes nothing. */
    private boolean computes(Unpacked given, List<Integer> unset) {
        for (Formula formula : sheet.formulas()) {
            if (given.has(formula.field().position())) {
                return false;
            }
        }
        for (int field : unset) {
            if (sheet.fields().get(field).compute() != null) {
                return false;
            }
        }
        return true;
    }

    private @Nullable String compute(Formula formula, Unpacked given, Unpacked stored, int index) {
        try {
            return formula.evaluate(given, stored);
        } catch (ValueException e) {
            String field = formula.field().name();
            throw new Rejection(List.of(Fault.of(
                    sheet,
                    index,
                    Fault.Code.COMPUTE_FAILED,
                    field,
                    "computed " + Words.quote(field) + " " + e.getMessage())));
        }
    }
}
