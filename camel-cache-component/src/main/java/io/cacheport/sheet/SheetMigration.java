package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.formula.Formula;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The way from the sheet that a table has to one that it is offered. This is the one place that says which changes are
 * allowed, how an entry is converted, and what would be lost.
 *
 * <ul>
 *   <li>A running table may gain data fields and change its threshold; see {@link #conflicts}.
 *   <li>A stored table, at a restart, may also rename fields, drop data fields, change their types, and change any
 *       setting but the key and the number of shards; see {@link #checkKeyAndShards}.
 *   <li>Neither may lose a value or an entry unless the offered sheet's {@code migrate} asks for it; see {@link Losses}.
 * </ul>
 *
 * <p>An instruction under {@code migrate} that the current sheet has too was applied when that sheet came into force,
 * and does nothing now. So two names are swapped only once, a name that was given up can be used again, and an
 * {@code evict} that was left in a file does not excuse a later mistake.
 */
public final class SheetMigration {
    private final Sheet current;
    private final Sheet offered;
    private final Migrate asked;

    /** For each position in the offered sheet, the current field that gives its values, if any. */
    private final @Nullable Field[] sources;

    /** Takes the sheet in the cluster or the database, and the one that is to take its place. */
    public SheetMigration(Sheet current, Sheet offered) {
        this.current = current;
        this.offered = offered;
        asked = Migrate.of(offered).without(Migrate.of(current));
        sources = new Field[offered.fields().size()];
        for (Field field : current.fields()) {
            Field target = offered.field(asked.rename().getOrDefault(Words.fold(field.name()), field.name()));
            // A renamed field displaces the one that had its new name, whose values then count as lost.
            if (target != null && (sources[target.position()] == null || isRenamed(field))) {
                sources[target.position()] = field;
            }
        }
    }

    private boolean isRenamed(Field field) {
        return asked.rename().containsKey(Words.fold(field.name()));
    }

    /** Returns a number that two sheets share if they differ only in what each server may have its own way. */
    public static long hashOf(Sheet sheet) {
        return SharedSettings.hash(sheet);
    }

    /** Returns the differences that rule the offered sheet out for a running table, a line each. */
    public List<String> conflicts() {
        List<String> conflicts = new ArrayList<>();
        Predicate<String> inBoth = name -> current.field(name) != null && offered.field(name) != null;
        Map<String, Object> theirs = SharedSettings.fixed(current, inBoth);
        SharedSettings.fixed(offered, inBoth).forEach((what, ours) -> compare(conflicts, what, ours, theirs.get(what)));
        for (Field field : current.fields()) {
            String what = "field " + Words.quote(field.name());
            if (isRenamed(field)) {
                conflicts.add(what + " is renamed here, but not in the cluster");
            } else {
                compare(
                        conflicts,
                        what,
                        SharedSettings.describe(offered, offered.field(field.name())),
                        SharedSettings.describe(current, field));
            }
        }
        return conflicts;
    }

    /**
     * Checks that a running table could make this change.
     *
     * @throws SheetException with its {@link #conflicts} if not
     */
    public void checkWhileRunning() {
        List<String> faults = conflicts().stream()
                .map(conflict -> offered.name() + ": " + conflict + "; a running cache can gain data fields"
                        + " and change its threshold, and for anything else needs a new name or all servers stopped")
                .toList();
        if (!faults.isEmpty()) {
            throw new SheetException(faults);
        }
    }

    private static void compare(List<String> conflicts, String what, Object ours, @Nullable Object theirs) {
        if (!ours.equals(theirs)) {
            conflicts.add(what + " is " + ours + " here, but " + theirs + " in the cluster");
        }
    }

    /** Whether a running table could make this change with every field staying in its place. */
    public boolean keepsLayout() {
        return conflicts().isEmpty()
                && current.fields().stream()
                        .allMatch(field ->
                                offered.fields().get(field.position()).name().equals(field.name()));
    }

    /** Returns the offered sheet with every current field in its old place, and the new ones after them. */
    public Sheet merged() {
        return read(mergedJson());
    }

    /** Returns the current sheet with the fields that only the offered one has, after its own. */
    public Sheet widened() {
        ObjectNode json = current.json().deepCopy();
        JsonNode fields = mergedJson().get("fields");
        return read(fields == null ? json : json.set("fields", fields));
    }

    private ObjectNode mergedJson() {
        ObjectNode json = offered.json().deepCopy();
        JsonNode offeredFields = offered.json().path("fields");
        if (offeredFields.isArray()) {
            ArrayNode fields = current.json().path("fields").deepCopy();
            offered.fields().stream()
                    .filter(field -> current.field(field.name()) == null)
                    .forEach(field -> fields.add(offeredFields.get(field.position())));
            json.set("fields", fields);
        }
        return json;
    }

    private Sheet read(JsonNode json) {
        return SheetReader.read(SheetText.of(json).withLiteralPaths(), offered.location());
    }

    /**
     * Returns the current sheet with the offered one's file and per-server settings, for a server to run with.
     *
     * @throws SheetException if those settings don't suit the current sheet
     */
    public Sheet currentInPlaceOfOffered() {
        return read(SharedSettings.withOwnSettings(current, offered));
    }

    /**
     * Checks that every entry would keep its key and its shard.
     *
     * @throws SheetException if not
     */
    public void checkKeyAndShards() {
        List<String> conflicts = new ArrayList<>();
        List<@Nullable Field> keySources = new ArrayList<>();
        offered.keyFields().forEach(field -> keySources.add(sources[field.position()]));
        if (!keySources.equals(current.keyFields())
                || !key(offered, field -> "").equals(key(current, field -> ""))) {
            conflicts.add(storedConflict("the key", key(offered, Field::name), key(current, Field::name))
                    + ". If a key field only has a new name, say so in \"migrate.rename\"");
        }
        if (offered.shards() != current.shards()) {
            conflicts.add(storedConflict("shards", offered.shards(), current.shards()));
        }
        if (!conflicts.isEmpty()) {
            throw new SheetException(conflicts);
        }
    }

    private String storedConflict(String what, Object ours, Object theirs) {
        return offered.name() + ": " + what + " is " + ours + " here, but " + theirs
                + " in the database, which is left as it is;"
                + " change the sheet back, or give the cache a new name and put the old one's export into it";
    }

    private static String key(Sheet sheet, Function<Field, String> name) {
        return sheet.keyFields().stream()
                .map(field -> {
                    JsonNode json = sheet.json().path("fields").get(field.position());
                    return name.apply(field) + " (" + field.type() + (field.ignoresCase() ? ", ignoring case" : "")
                            + (json.has("truncate")
                                    ? ", by " + json.get("truncate").asText()
                                    : "") + ")";
                })
                .collect(Collectors.joining(" and "));
    }

    /**
     * Returns an entry's values by their positions in the offered sheet.
     *
     * @throws SheetException if one does not fit its field's new type
     */
    public @Nullable String[] convert(Formula.Values entry) {
        @Nullable String[] values = new String[sources.length];
        for (Field target : offered.fields()) {
            Field source = sources[target.position()];
            String text = source == null ? null : entry.text(source.position());
            if (source != null && text != null) {
                values[target.position()] = source.type() == target.type() ? text : retype(entry, source, text, target);
            }
        }
        return values;
    }

    private String retype(Formula.Values entry, Field source, String text, Field target) {
        String reason;
        try {
            String converted = target.read(text);
            if (converted != null && convertsBack(converted, source, text)) {
                return converted;
            }
            reason = converted == null
                    ? "would be empty"
                    : "would become " + Words.quote(converted) + ", which does not convert back to it";
        } catch (ValueException e) {
            reason = String.valueOf(e.getMessage());
        }
        throw new SheetException(List.of(offered.name() + ": " + Words.quote(target.name()) + " can't become "
                + target.type() + ", as the stored " + Words.quote(text) + " of " + keyOf(entry)
                + " does not fit (it " + reason + "); keep the type " + source.type() + ", or mend the value first"));
    }

    /** Input may be rounded or tidied to fit its type, but a stored value must come back as it was. */
    private static boolean convertsBack(String converted, Field source, String stored) {
        try {
            String back = source.read(converted);
            return (back != null && source.type().isNumber())
                    ? new BigDecimal(back).compareTo(new BigDecimal(stored)) == 0
                    : stored.equals(back);
        } catch (ValueException e) {
            return false;
        }
    }

    private String keyOf(Formula.Values entry) {
        return current.keyFields().stream()
                .map(field -> field.name() + "=" + Words.quote(Objects.toString(entry.text(field.position()), "")))
                .collect(Collectors.joining(", "));
    }

    /** Returns the current fields whose values have no place in the offered sheet. */
    private List<Field> dropped() {
        return current.fields().stream()
                .filter(field -> !Arrays.asList(sources).contains(field))
                .toList();
    }

    /** Begins a count of what would be lost. */
    public Losses losses() {
        return new Losses();
    }

    /** What one shard would lose that the offered sheet does not ask for. It is shown all that the shard holds. */
    public final class Losses {
        private final Map<Field, Tally> values = new LinkedHashMap<>();
        private final Tally expiring = new Tally();
        private final Tally remaining = new Tally();

        private Losses() {
            dropped().stream()
                    .filter(field -> !asked.drop().contains(Words.fold(field.name())))
                    .forEach(field -> values.put(field, new Tally()));
        }

        /** Whether the two sheets differ in a way that can lose anything, so that the entries must be counted. */
        public boolean arePossible() {
            return !values.isEmpty()
                    || !Objects.equals(current.threshold(), offered.threshold())
                    || !Objects.equals(current.expireAfterWrite(), offered.expireAfterWrite())
                    || !Objects.equals(current.expireAfterAccess(), offered.expireAfterAccess())
                    || !Objects.equals(
                            Life.of(current).afterAdd(), Life.of(offered).afterAdd())
                    || Life.of(current).field() != null
                    || Life.of(offered).field() != null;
        }

        /** Returns an entry's values as the offered sheet has them. See {@link SheetMigration#convert}. */
        public @Nullable String[] convert(Formula.Values entry) {
            return SheetMigration.this.convert(entry);
        }

        /**
         * Counts an entry. Entries must come in the order in which the threshold would remove them.
         *
         * @param end when it expires under the current sheet, or {@link Long#MAX_VALUE} for never
         * @param nextEnd the same under the offered sheet
         */
        public void addEntry(Formula.Values entry, long end, long nextEnd, long now) {
            if (end > now) {
                addValues(entry);
                if (nextEnd <= now || (end == Long.MAX_VALUE && nextEnd != Long.MAX_VALUE)) {
                    expiring.add(entry);
                }
            }
            if (nextEnd > now) {
                remaining.add(entry);
            }
        }

        /** Counts the values of an entry, or of a change that is yet to be delivered. */
        public void addValues(Formula.Values entry) {
            values.forEach((field, tally) -> {
                if (entry.text(field.position()) != null) {
                    tally.add(entry);
                }
            });
        }

        /** Returns a line for each loss, with an example and the mend. */
        public List<String> refusals() {
            List<String> lines = new ArrayList<>();
            values.forEach((field, tally) -> {
                String name = Words.quote(field.name());
                tally.report(
                        lines,
                        tally.count,
                        "leaving out " + name + " would delete",
                        "value",
                        "values",
                        "keep the field, give its new name in \"migrate\": {\"rename\": {" + name
                                + ": \"...\"}}, or let the values go with \"migrate\": {\"drop\": [" + name + "]}"
                                + ifApplied(Migrate.of(offered).drop().contains(Words.fold(field.name()))));
            });
            if (asked.evict()) {
                return lines;
            }
            String mend = ", or let them go with \"migrate\": {\"evict\": true}"
                    + ifApplied(Migrate.of(offered).evict());
            expiring.report(
                    lines,
                    expiring.count,
                    "the new expiry would remove",
                    "entry",
                    "entries",
                    "keep the old one" + mend);
            Threshold threshold = offered.threshold();
            if (threshold != null && remaining.count > threshold.entries()) {
                remaining.report(
                        lines,
                        remaining.count - (threshold.remove() == Threshold.Remove.ALL ? 0 : threshold.entries()),
                        "a threshold of " + threshold.entries() + " would remove",
                        "entry",
                        "entries",
                        "raise it" + mend);
            }
            return lines;
        }

        private static String ifApplied(boolean isInSheet) {
            return isInSheet
                    ? ". The sheet in force says that too, so it is used up: first put that sheet in force without it"
                    : "";
        }
    }

    /** A count of entries, and the first of them. */
    private final class Tally {
        private long count;
        private String example = "";

        void add(Formula.Values entry) {
            if (count++ == 0) {
                example = keyOf(entry);
            }
        }

        void report(List<String> lines, long lost, String cause, String one, String many, String mend) {
            if (lost > 0) {
                lines.add(offered.name() + ": " + cause + " " + lost + " stored "
                        + (lost == 1 ? one : many)
                        + (current.shards() == 1 ? "" : " in one of its " + current.shards() + " shards alone")
                        + ", such as that of " + example + "; " + mend);
            }
        }
    }
}
