package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.formula.Formula;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The way from the sheet that a table has to one that it is offered: what differs, how an entry is converted, and what would
 * be lost. Anything but the kind may change, and nothing may be lost unless the offered sheet's {@code migrate} asks for it.
 *
 * <p>An instruction under {@code migrate} that the current sheet has too was applied when that sheet came into force,
 * and does nothing now. So two names are swapped only once, a name that was given up can be used again, and an
 * {@code evict} that was left in a file does not excuse a later mistake.
 */
public final class SheetMigration {
    private final Sheet current;
    private final Sheet offered;
    private final Migrate asked;
    private final boolean changesKey;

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
        changesKey = !hasSameKey("ignoreCase", "truncate");
    }

    private boolean isRenamed(Field field) {
        return asked.rename().containsKey(Words.fold(field.name()));
    }

    /** Returns a number that two sheets share if they differ only in what each server may have its own way. */
    public static long hashOf(Sheet sheet) {
        return SharedSettings.hash(sheet);
    }

    /** Returns a number that two sheets share if they differ in nothing but their source and their loader's endpoint. */
    public static long hashOfWhole(Sheet sheet) {
        return SharedSettings.hashOfWhole(sheet);
    }

    /** Returns the sheet that the table has. */
    public Sheet current() {
        return current;
    }

    /** Returns the sheet that is to take its place. */
    public Sheet offered() {
        return offered;
    }

    Migrate asked() {
        return asked;
    }

    /** Returns what differs, a line each. */
    public List<String> differences() {
        List<String> lines = new ArrayList<>();
        Map<String, Object> before = SharedSettings.of(current);
        SharedSettings.of(offered).forEach((what, now) -> compare(lines, what, before.get(what), now));
        for (Field field : offered.fields()) {
            Field source = sources[field.position()];
            String what = "the field " + Words.quote(field.name());
            if (source == null) {
                lines.add(what + " is added");
                continue;
            }
            if (!source.name().equals(field.name())) {
                lines.add("the field " + Words.quote(source.name()) + " is renamed to " + Words.quote(field.name()));
            }
            compare(lines, what, SharedSettings.describe(current, source), SharedSettings.describe(offered, field));
        }
        dropped().forEach(field -> lines.add("the field " + Words.quote(field.name()) + " is taken out"));
        if (lines.isEmpty() && !current.equals(offered)) {
            lines.add(
                    hashOf(current) == hashOf(offered)
                            ? "how entries are read, loaded or described changes"
                            : "the order of the fields changes");
        }
        return lines;
    }

    private static void compare(List<String> lines, String what, @Nullable Object before, Object now) {
        if (!now.equals(before)) {
            lines.add(what + " changes from " + before + " to " + now);
        }
    }

    /**
     * Checks that both sheets are of one kind.
     *
     * @throws SheetException if not
     */
    public void checkKind() {
        if (current.kind() != offered.kind()) {
            throw new SheetException(List.of(offered.name() + ": kind is " + Words.of(offered.kind()) + " here, but "
                    + Words.of(current.kind()) + " in the cache that runs; give the new cache another name"));
        }
    }

    /**
     * Checks that a table of so many entries is kept as safely as before, or need not be.
     *
     * @throws SheetException if not
     */
    public void checkKeeping(long entries) {
        if (current.isPersistent() && !offered.isPersistent() && entries > 0) {
            checkMayEvict("without \"persist\", the next stop ends the table, which would remove " + entries
                    + " stored " + (entries == 1 ? "entry" : "entries"));
        }
    }

    /** Whether the table goes from all servers to each, or back. */
    public boolean changesOwner() {
        return (current.scope() == Sheet.Scope.NODE) != (offered.scope() == Sheet.Scope.NODE);
    }

    /**
     * Checks that the offered sheet lets go of the entries that the servers share, or of any that each may have.
     *
     * @throws SheetException if not
     */
    public void checkMayStartEmpty(long sharedEntries) {
        if (sharedEntries > 0 || current.scope() == Sheet.Scope.NODE) {
            checkMayEvict(
                    "a change to or from \"scope\": \"node\" starts the table empty, which would remove all entries");
        }
    }

    private void checkMayEvict(String loss) {
        if (!asked.evict()) {
            throw new SheetException(
                    List.of(offered.name() + ": " + loss + "; keep the old setting" + adviceToEvict()));
        }
    }

    String adviceToEvict() {
        return ", or let them go with \"migrate\": {\"evict\": true}"
                + Losses.ifUsedUp(Migrate.of(offered).evict());
    }

    /** Whether the entries can stay as they are kept: only rules change, and plain data fields are added at the end. */
    public boolean keepsLayout() {
        return SharedSettings.ofLayout(current).equals(SharedSettings.ofLayout(offered))
                && current.fields().size() <= offered.fields().size()
                && offered.fields().stream().allMatch(this::keepsLayout);
    }

    private boolean keepsLayout(Field field) {
        String layout = SharedSettings.layoutOf(offered, field);
        if (field.position() >= current.fields().size()) {
            return sources[field.position()] == null
                    && layout.equals(field.type().toString());
        }
        Field inItsPlace = current.fields().get(field.position());
        return inItsPlace.equals(sources[field.position()])
                && inItsPlace.name().equals(field.name())
                && layout.equals(SharedSettings.layoutOf(current, inItsPlace));
    }

    /** Whether an entry's key may be spelled or compared in another way than before. New names don't count. */
    public boolean changesKey() {
        return changesKey;
    }

    private boolean hasSameKey(String... members) {
        List<Field> before = current.keyFields();
        List<Field> after = offered.keyFields();
        return before.size() == after.size()
                && IntStream.range(0, before.size())
                        .allMatch(place -> before.get(place)
                                        .equals(sources[after.get(place).position()])
                                && before.get(place).type() == after.get(place).type()
                                && SharedSettings.membersOf(current, before.get(place), members)
                                        .equals(SharedSettings.membersOf(offered, after.get(place), members)));
    }

    /** Whether an entry may belong on another shard than before. */
    public boolean movesEntries() {
        return current.shards() != offered.shards()
                || (offered.shards() > 1
                        && (changesKey
                                || !hasSameKey("match")
                                || !current.json()
                                        .path("shardBy")
                                        .equals(offered.json().path("shardBy"))));
    }

    /** Whether an entry may end at another time than before. */
    public boolean changesExpiry() {
        return Life.of(current).field() != null
                || !current.json().path("expire").equals(offered.json().path("expire"));
    }

    /**
     * Returns the current sheet with the offered one's file and per-server settings, for a server to run with.
     *
     * @throws SheetException if those settings don't suit the current sheet
     */
    public Sheet currentInPlaceOfOffered() {
        return read(SharedSettings.withOwnSettings(current, offered));
    }

    /** Does the same, but takes only the offered one's source and loader. */
    public Sheet currentWithEndpointsOfOffered() {
        return read(SharedSettings.withOwnEndpoints(current.json().deepCopy(), current, offered));
    }

    private Sheet read(JsonNode json) {
        return SheetReader.read(SheetText.of(json).withLiteralPaths(), offered.location());
    }

    /**
     * Returns an entry's values by their positions in the offered sheet. A key field that has none takes its {@code ifEmpty}.
     *
     * @throws SheetException if one does not fit its field's new type
     */
    public @Nullable String[] convert(Formula.Values entry) {
        @Nullable String[] values = new String[sources.length];
        for (Field target : offered.fields()) {
            values[target.position()] = convert(entry, target);
        }
        return values;
    }

    /** Does as {@link #convert}, and also throws for an entry that is left without a whole key. */
    public @Nullable String[] convertWithKey(Formula.Values entry) {
        @Nullable String[] values = convert(entry);
        for (Field field : offered.keyFields()) {
            if (values[field.position()] == null) {
                throw new SheetException(
                        List.of(
                                offered.name() + ": the entry of " + keyOf(current, entry)
                                        + " has no value for the key field " + Words.quote(field.name())
                                        + "; give that field an \"ifEmpty\", or if it only has a new name, say so in \"migrate.rename\""));
            }
        }
        return values;
    }

    /** Does as {@link #convert}, but leaves out a value that does not fit. It is for what is not stored. */
    public @Nullable String[] convertWhatFits(Formula.Values entry) {
        @Nullable String[] values = new String[sources.length];
        for (Field target : offered.fields()) {
            try {
                values[target.position()] = convert(entry, target);
            } catch (SheetException e) {
                values[target.position()] = null;
            }
        }
        return values;
    }

    private @Nullable String convert(Formula.Values entry, Field target) {
        Field source = sources[target.position()];
        String text = source == null ? null : entry.text(source.position());
        if (source == null || text == null) {
            return target.isKey() ? target.ifEmpty() : null;
        }
        if (source.type() == target.type() && !(changesKey && target.isKey())) {
            return text;
        }
        return target.isKey() && text.isBlank() ? target.ifEmpty() : retype(entry, source, text, target);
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
                + target.type() + ", as the stored " + Words.quote(text) + " of " + keyOf(current, entry)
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

    static String keyOf(Sheet sheet, Formula.Values entry) {
        return sheet.keyFields().stream()
                .map(field -> field.name() + "=" + Words.quote(Objects.toString(entry.text(field.position()), "")))
                .collect(Collectors.joining(", "));
    }

    /** Returns the current fields whose values have no place in the offered sheet. */
    List<Field> dropped() {
        return current.fields().stream()
                .filter(field -> !Arrays.asList(sources).contains(field))
                .toList();
    }

    /** Begins a count of what would be lost. */
    public Losses losses() {
        return new Losses(this);
    }
}
