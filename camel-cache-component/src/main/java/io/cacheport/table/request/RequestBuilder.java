package io.cacheport.table.request;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldNames.Fit;
import io.cacheport.sheet.Input;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Condition;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes a message's names and values from its format, entry by entry, and gives a request, or a {@link Rejection} with
 * all the faults. Any method may throw the rejection early, at a limit.
 */
public final class RequestBuilder {
    private static final Pattern USUAL_NULLS =
            Pattern.compile("(?i)\\s*(#?n[/.]?a\\.?|null|none|nil|nan|\\\\N|-+|\\?)\\s*");

    private final Sheet sheet;
    private final Intent intent;
    private final FieldNames names;
    private final FaultList faults;
    private final MessageNames message;
    private final GivenNames given;
    private final EntryRules entry;
    private final Input input;
    private final Set<Control> namedControls = EnumSet.noneOf(Control.class);
    private final List<Step> steps = new ArrayList<>(1);
    private long heapBytes;
    private @Nullable Consumer<StagedEntry> sink;
    private boolean isLimited = true;
    private boolean insists;
    private Map<Field, String> fixed = Map.of();
    private @Nullable OuterKey outerKey;

    /** Starts a message. */
    public RequestBuilder(Sheet sheet, Intent intent) {
        this(sheet, intent, intent == Intent.ENRICH ? sheet.keyNames() : sheet.names());
    }

    /** Starts a message whose fields go by these names. */
    public RequestBuilder(Sheet sheet, Intent intent, FieldNames names) {
        this.sheet = sheet;
        this.intent = intent;
        this.names = names;
        this.faults = new FaultList(sheet);
        this.message = new MessageNames(sheet, names, intent);
        this.given = new GivenNames(sheet, names, intent, faults, message);
        this.entry = new EntryRules(sheet, intent, faults, given);
        this.input = sheet.input();
    }

    /**
     * Starts a new table, whose entries go to a sink as they are read, until one has a fault.
     *
     * @param isMessage whether the limits of a message apply
     */
    public static RequestBuilder ofTable(Sheet sheet, boolean isMessage, Consumer<StagedEntry> sink) {
        RequestBuilder builder = new RequestBuilder(sheet, Intent.REPLACE);
        builder.sink = sink;
        builder.message.expectWholeTable();
        builder.isLimited = isMessage;
        return builder;
    }

    /** Returns the sheet of its cache. */
    public Sheet sheet() {
        return sheet;
    }

    /** Returns what the message is read for. */
    public Intent intent() {
        return intent;
    }

    /** Returns the names that its fields go by. */
    public FieldNames names() {
        return names;
    }

    /** Returns the place in the message of the entry under way. */
    public int index() {
        return faults.index;
    }

    /** Whether the limits of a message apply. */
    public boolean isLimited() {
        return isLimited;
    }

    /** Whether names that match no field are passed over. */
    public boolean takesOtherFields() {
        return given.takesOthers();
    }

    /** Gives every entry these values, in place of any of its own, and returns this builder. */
    public RequestBuilder fixing(Map<Field, String> values) {
        fixed = values;
        return this;
    }

    /** Takes the key fields that an entry lacks from a key beside the message, and returns this builder. */
    public RequestBuilder keyedBy(OuterKey key) {
        outerKey = key;
        return this;
    }

    /** Has a record to enrich looked up by just these fields, or with none by the whole key, and returns this builder. */
    public RequestBuilder searchingBy(List<Field> fields) {
        entry.searchedBy = fields.size();
        return this;
    }

    /** Makes a {@code records} path that leads nowhere a fault even on enrich, and returns this builder. */
    public RequestBuilder insistingOnRecords() {
        insists = true;
        return this;
    }

    /** Says how the message names its values, before it gives any, and returns this builder. */
    public RequestBuilder laidOutAs(Layout layout) {
        message.laidOutAs(layout);
        return this;
    }

    /** Has a listener told each name that no field takes, and returns this builder. */
    public RequestBuilder notingIgnored(@Nullable Consumer<String> listener) {
        message.noteIgnored(listener);
        return this;
    }

    /** Notes a name that was met on the way to a field's value, and that no path continues with. */
    public void passOver(String name) {
        message.other(name);
    }

    /** Whether a path of records that leads nowhere is a fault. */
    public boolean needsRecords() {
        return insists || intent != Intent.ENRICH;
    }

    /** Makes faults name a line of the file, rather than the entry's place, from here on. */
    public void atLine(int line) {
        faults.line = line;
    }

    /** Returns the field whose value the entry gives under a name, or null if that value is of no use. It may note a fault. */
    public @Nullable Field field(String name) {
        FieldNames.Match match = given.match(name);
        return match == null ? null : field(match.field(), match.fit());
    }

    /**
     * Returns a field that the entry names, or null if an earlier name of the entry fits that field as well or better.
     */
    public @Nullable Field field(Field field, Fit fit) {
        boolean again = given.has(field);
        if (!given.claim(field, fit)) {
            return null;
        }
        if (again) {
            takeBack(field);
        }
        return field;
    }

    private void takeBack(Field field) {
        entry.values.drop(field);
        if (!entry.timestamps.isEmpty()) {
            entry.timestamps.remove(field);
        }
        entry.unset = entry.unset.stream()
                .filter(position -> position != field.position())
                .collect(Collectors.toList());
        faults.withdraw(field);
    }

    /**
     * Returns the control that the entry gives under a name, or null if the name is not a control, or controls mean
     * nothing here.
     */
    public @Nullable Control control(String name) {
        Control control = intent == Intent.ENRICH || intent == Intent.KEY ? null : Control.named(name);
        if (control != null && !namedControls.add(control)) {
            given.twice(control.toString());
        }
        return control;
    }

    /** Gives a field's value as the message spells it. For a {@code json} field, that is JSON text. */
    public void value(Field field, String text) {
        if ((intent == Intent.ENRICH && text.isBlank()) || input.standsForNull(field, text)) {
            none(field);
        } else if (!entry.values.offer(field, text)) {
            String day = field.dayLookedUpBy(text);
            if (day != null) {
                entry.timestamps = entry.timestamps.isEmpty() ? new LinkedHashMap<>() : entry.timestamps;
                entry.timestamps.put(field, text);
            }
            byte[] stored = day != null ? day.getBytes(StandardCharsets.UTF_8) : read(field, text);
            if (stored == null) {
                none(field);
            } else {
                entry.values.set(field, stored);
            }
        }
    }

    private byte @Nullable [] read(Field field, String text) {
        try {
            String stored = field.read(text);
            byte[] utf8 = stored == null ? null : stored.getBytes(StandardCharsets.UTF_8);
            if (utf8 != null && field.isKey() && utf8.length > Limits.KEY_BYTES) {
                throw ValueException.tooLarge("is a key field, so it must be at most 4 KiB");
            }
            return utf8;
        } catch (ValueException e) {
            boolean mayBeNull = !field.isKey() && USUAL_NULLS.matcher(text).matches();
            invalid(
                    field,
                    mayBeNull
                            ? ValueException.invalid(e.getMessage()
                                    + "; if that stands for no value, list it in the sheet's \"input.nulls\"")
                            : e);
            return null;
        }
    }

    /**
     * Gives a field's value from a parser's buffer. A value that is already in stored form is never made into a string.
     */
    public void value(Field field, char[] text, int offset, int length) {
        boolean mayBeNone =
                !input.nulls().isEmpty() || (intent == Intent.ENRICH && (length == 0 || text[offset] <= ' '));
        if (mayBeNone || !entry.values.offer(field, text, offset, length)) {
            value(field, new String(text, offset, length));
        }
    }

    /** Gives a field's value as another request has read it. */
    public void storedValue(Field field, String stored) {
        entry.values.set(field, stored.getBytes(StandardCharsets.UTF_8));
    }

    /** The entry names a field, but has a null or an empty cell for it. */
    public void none(Field field) {
        if (intent == Intent.PUT && !field.isKey() && field.compute() == null) {
            entry.unset(field);
        }
    }

    /** Notes that a field's value does not fit. */
    public void invalid(Field field, ValueException e) {
        Code code = e.isTooLarge() ? Code.TOO_LARGE : Code.INVALID_VALUE;
        fault(code, field.name(), Words.quote(field.name()) + " " + e.getMessage());
    }

    /** The entry has a control that is true, or whose value follows. */
    public void set(Control control) {
        entry.controls.add(control);
    }

    /** The entry's {@code $unset} has this name. */
    public void unset(String name) {
        Field field = known(name);
        if (field != null && field.isKey()) {
            fault(
                    Code.INVALID_VALUE,
                    field.name(),
                    Words.quote(field.name()) + " is a key field, so it can't be unset");
        } else if (field != null) {
            message.named(field);
            entry.unset(field);
        }
    }

    private @Nullable Field known(String name) {
        Field field = sheet.field(name);
        if (field == null) {
            given.unknown(name, sheet.fields());
        }
        return field;
    }

    /** The entry's {@code $where} has these values. */
    public void where(Map<String, @Nullable String> values) {
        Condition wanted = condition(true, values);
        if (faults.isEntryClean() && (values.isEmpty() || !wanted.lacking().isEmpty())) {
            fault(Code.INVALID_VALUE, "$where", "\"$where\" needs a value to look for in each field that it names");
        }
        for (Field field : sheet.fields()) {
            if (wanted.values().has(field.position())
                    && !sheet.lookups().indexed().contains(field)) {
                fault(
                        Code.INVALID_VALUE,
                        field.name(),
                        Words.quote(field.name())
                                + (field.isKey()
                                        ? " is a key field; give it outside \"$where\""
                                        : " has no index; give it \"index\": true in the sheet"));
            }
        }
        entry.where = wanted.values();
    }

    /** The entry's {@code $if} asks for no stored entry, or for one with these values. A null asks for no value. */
    public void onlyIf(boolean present, Map<String, @Nullable String> values) {
        entry.options = new WriteOptions(condition(present, values), entry.options.life());
    }

    private Condition condition(boolean present, Map<String, @Nullable String> values) {
        EntryDraft wanted = new EntryDraft(sheet.fields());
        List<Integer> lacking = new ArrayList<>();
        values.forEach((name, text) -> {
            Field field = known(name);
            byte[] stored = field == null || text == null ? null : read(field, text);
            if (field != null && stored != null) {
                wanted.set(field, stored);
            } else if (field != null) {
                lacking.add(field.position());
            }
        });
        return new Condition(present, wanted.entry(), lacking);
    }

    /** The entry's {@code $ttl} is this. */
    public void lastFor(Duration life) {
        entry.options = new WriteOptions(entry.options.condition(), life.toMillis());
    }

    /** Notes a fault of the entry under way. The reason gains the cache's name and the entry's place. */
    public void fault(Code code, @Nullable String field, String reason) {
        faults.add(code, field, reason);
    }

    /** Returns the rejection of the whole message, for the caller to throw. The reason gains the cache's name. */
    public Rejection reject(Code code, String reason) {
        return new Rejection(code, sheet.name() + ": " + reason);
    }

    /**
     * Ends a header, whose names were given as an entry's are.
     *
     * @throws Rejection if a name had a fault, which is one of the whole message, or a column is lacking
     */
    public void endHeader() {
        fixed.keySet().forEach(given::supplied);
        if (outerKey != null) {
            sheet.keyFields().forEach(given::supplied);
        }
        given.checkSlips();
        faults.throwAsWhole();
        message.checkHeader();
        startEntry();
    }

    /** Ends the entry under way. What follows belongs to the next. */
    public void endEntry() {
        if (faults.index == Limits.ENTRIES && isLimited) {
            throw Limits.tooManyEntries(sheet.name());
        }
        if (!fixed.isEmpty()) {
            fixed.forEach(this::fix);
        }
        if (outerKey != null && entry.values.keys() < sheet.keyFields().size()) {
            completeKey(outerKey);
        }
        given.checkSlips();
        if (entry.values.keys() < sheet.keyFields().size() && (intent == Intent.PUT || intent == Intent.REPLACE)) {
            fillEmptyKeys();
        }
        // After a fault, do not also report what the entry lacks: a misspelt name may be its key.
        Step step = faults.isEntryClean() ? entry.step() : null;
        if (step != null && !entry.timestamps.isEmpty() && (step.writes() || intent == Intent.KEY)) {
            entry.timestamps.forEach(this::refuseTimestamp);
        }
        if (step != null && faults.isEmpty()) {
            keep(step);
        }
        faults.index++;
        startEntry();
    }

    /** Two writes of one day would otherwise overwrite each other unasked. */
    private void refuseTimestamp(Field field, String text) {
        invalid(
                field,
                ValueException.invalid("is " + Words.quote(text) + ", but a timestamp can only look up a date;"
                        + " give the day, or give the field \"truncate\": \"day\" in the sheet"));
    }

    private void fix(Field field, String text) {
        if (given.has(field) || entry.unset.contains(field.position())) {
            takeBack(field);
        }
        given.supplied(field);
        value(field, text);
    }

    private void completeKey(OuterKey key) {
        if (entry.searches() || !faults.isEntryClean()) {
            return;
        }
        List<Field> lacking = entry.values.keys() == 0
                ? sheet.keyFields()
                : sheet.keyFields().stream()
                        .filter(field -> !entry.values.has(field.position()))
                        .toList();
        key.complete(this, lacking);
        for (Field field : lacking) {
            if (entry.values.has(field.position())) {
                given.supplied(field);
            }
        }
    }

    /**
     * Fills empty key fields from their {@code ifEmpty}, except in a row with no value at all, which is probably not an
     * entry.
     */
    private void fillEmptyKeys() {
        for (Field field : entry.values.keys() + entry.values.data() == 0 ? List.<Field>of() : sheet.keyFields()) {
            String text = field.ifEmpty();
            byte[] stored = text == null || entry.values.has(field.position()) ? null : read(field, text);
            if (stored != null) {
                entry.values.set(field, stored);
            }
        }
    }

    private void keep(Step step) {
        if (step instanceof Step.Write) {
            message.wrote();
        }
        if (sink != null) {
            sink.accept(new StagedEntry(faults.index, faults.line, step.entry(), entry.options.life()));
            return;
        }
        steps.add(step);
        heapBytes += step.entry().size() + HeapEstimates.MESSAGE_ENTRY;
        if (heapBytes > Limits.HEAP_BYTES) {
            throw reject(Code.TOO_LARGE, "the message needs over a third of the heap; split it, or raise -Xmx");
        }
    }

    private void startEntry() {
        faults.startEntry();
        namedControls.clear();
        given.clear();
        entry.clear();
    }

    /**
     * Ends the message.
     *
     * @throws Rejection if any entry had a fault, or all lack a field that is needed
     */
    public Request build() {
        faults.throwIfAny();
        message.checkMessage();
        return new Request(steps, ReplyRoom.ROWS, faults.index - steps.size());
    }
}
