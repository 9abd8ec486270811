package io.cacheport.sheet;

import io.cacheport.formula.Formula;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A count of what a {@link SheetMigration} would remove from a table, and of how much of that its sheet asks for. */
public final class Losses {
    private final SheetMigration migration;
    private final Map<Field, Tally> values = new LinkedHashMap<>();
    private final Tally expiring = new Tally();
    private final Tally evicted = new Tally();

    Losses(SheetMigration migration) {
        this.migration = migration;
        migration.dropped().forEach(field -> values.put(field, new Tally()));
    }

    /** Counts the values of an entry, or of a change that is yet to be delivered. */
    public void addValues(Formula.Values entry) {
        if (!values.isEmpty()) {
            values.forEach((field, tally) -> {
                if (entry.text(field.position()) != null) {
                    tally.add(migration.current(), entry, 1);
                }
            });
        }
    }

    /**
     * Counts an entry if the new expiry ends it at once, or ends it though it was to stay for ever.
     *
     * @param end when it expires under the current sheet, or {@link Long#MAX_VALUE} for never
     * @param nextEnd the same under the offered sheet
     */
    public void addExpiry(Formula.Values entry, long end, long nextEnd, long now) {
        if (end > now && (nextEnd <= now || (end == Long.MAX_VALUE && nextEnd != Long.MAX_VALUE))) {
            expiring.add(migration.current(), entry, 1);
        }
    }

    /** Counts entries that the new threshold removes. The first of them is in the form that a sheet gives it. */
    public void addEvictions(long count, Sheet formOfFirst, Formula.Values first) {
        evicted.add(formOfFirst, first, count);
    }

    /** Returns a line for each loss that the sheet does not ask for, with an example and the mend. */
    public List<String> refusals() {
        List<String> lines = new ArrayList<>();
        Migrate written = Migrate.of(migration.offered());
        values.forEach((field, tally) -> {
            String name = Words.quote(field.name());
            String folded = Words.fold(field.name());
            if (!migration.asked().drop().contains(folded)) {
                refuse(
                        lines,
                        ofValues(field, tally),
                        "keep the field, give its new name in \"migrate\": {\"rename\": {" + name
                                + ": \"...\"}}, or let the values go with \"migrate\": {\"drop\": [" + name + "]}"
                                + ifUsedUp(written.drop().contains(folded)));
            }
        });
        if (!migration.asked().evict()) {
            refuse(lines, ofExpiry(), "keep the old one" + migration.adviceToEvict());
            refuse(lines, ofThreshold(), "raise it" + migration.adviceToEvict());
        }
        return lines;
    }

    private void refuse(List<String> lines, String loss, String mend) {
        if (!loss.isEmpty()) {
            lines.add(migration.offered().name() + ": " + loss + "; " + mend);
        }
    }

    static String ifUsedUp(boolean isInSheet) {
        return isInSheet
                ? ". The sheet in force says that too, so it is used up: first put that sheet in force without it"
                : "";
    }

    /** Returns a line for each loss. */
    public List<String> all() {
        List<String> lines = new ArrayList<>();
        values.forEach((field, tally) -> lines.add(ofValues(field, tally)));
        lines.add(ofExpiry());
        lines.add(ofThreshold());
        lines.removeIf(String::isEmpty);
        return lines;
    }

    private static String ofValues(Field field, Tally tally) {
        return tally.describe("leaving out " + Words.quote(field.name()) + " would delete", "value", "values");
    }

    private String ofExpiry() {
        return expiring.describe("at once or in time, the new expiry would remove", "entry", "entries");
    }

    private String ofThreshold() {
        Threshold threshold = migration.offered().threshold();
        return threshold == null
                ? ""
                : evicted.describe(
                        threshold.describe("a", migration.offered().shards()) + " would remove", "entry", "entries");
    }

    /** A count of entries, and the first of them. */
    private static final class Tally {
        private long count;
        private String example = "";

        void add(Sheet form, Formula.Values entry, long times) {
            if (count == 0) {
                example = SheetMigration.keyOf(form, entry);
            }
            count += times;
        }

        String describe(String cause, String one, String many) {
            return count == 0
                    ? ""
                    : cause + " " + count + " stored " + (count == 1 ? one : many) + ", such as that of " + example;
        }
    }
}
