package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rules that turn what an entry gives into what happens. A format feeds it names and values, entry by entry, and
 * gets a request, or a {@link Rejection} with all the faults. Any method may throw that early, at a limit.
 */
public final class RequestBuilder {

    /** What the port that took the message wants done. */
    public enum Intent {
        /** Write where key and data are given, else look up. */
        INPUT,
        /** Look up, whatever is given. */
        LOOKUP,
        /** Delete. */
        DELETE,
        /** Look up the entries that have a full key, and pass over the others. */
        ENRICH,
        /** Take a loader's answer: an entry that gives data is a write, with or without its key. */
        LOAD
    }

    /** The members of an entry that are no fields. */
    public static final List<String> CONTROLS = List.of("$all", "$match", "$unset");

    private final Sheet sheet;
    private final Intent intent;
    private final List<Step> steps = new ArrayList<>();
    private final List<Fault> faults = new ArrayList<>();

    private long heapBytes;

    // The entry under way.
    private final Draft values;
    private final boolean[] named;
    private int index;
    private int line;
    private int faultsBefore;
    private int keysGiven;
    private int dataGiven;
    private int controlsNamed;
    private boolean all;
    private boolean match;
    private List<Integer> unset = List.of();

    /** Starts a message. */
    public RequestBuilder(Sheet sheet, Intent intent) {
        this.sheet = sheet;
        this.intent = intent;
        this.values = new Draft(sheet.fields());
        this.named = new boolean[sheet.fields().size()];
    }

    /** Makes faults name a line of the file, rather than the entry's place, from here on. */
    public void atLine(int line) {
        this.line = line;
    }

    /** Returns the field that the entry names, or null after noting that there is none or that it is named twice. */
    public @Nullable Field field(String name) {
        Field field = known(name);
        return field == null ? null : field(field);
    }

    /** Returns a field that the entry names, or null after noting that it is named twice. */
    public @Nullable Field field(Field field) {
        if (named[field.position()]) {
            twice(field.name());
            return null;
        }
        named[field.position()] = true;
        return field;
    }

    /** Returns whether the entry may give one of the {@link #CONTROLS}, after noting if it is named twice. */
    public boolean control(String name) {
        int before = controlsNamed;
        controlsNamed |= 1 << CONTROLS.indexOf(name);
        if (controlsNamed == before) {
            twice(name);
        }
        return controlsNamed != before;
    }

    private void twice(String name) {
        fault(Code.INVALID_VALUE, name, Words.quote(name) + " is given twice; keep one");
    }

    private @Nullable Field known(String name) {
        Field field = sheet.field(name);
        if (field == null) {
            List<String> names = name.startsWith("$")
                    ? CONTROLS
                    : sheet.fields().stream().map(Field::name).toList();
            // The name is the sender's text, of any length and with any characters, so it goes back as it is quoted.
            String quoted = Words.quote(name);
            fault(
                    Code.UNKNOWN_FIELD,
                    quoted.substring(1, quoted.length() - 1),
                    "there is no field " + quoted + "; " + Words.didYouMean(name, names));
        }
        return field;
    }

    /** Gives a field's value as the message spells it. For a {@code json} field, that is JSON text. */
    public void value(Field field, String text) {
        if (intent == Intent.ENRICH && text.isBlank()) {
            return;
        }
        try {
            String stored = field.read(text);
            if (stored == null) {
                return;
            }
            byte[] utf8 = stored.getBytes(StandardCharsets.UTF_8);
            if (field.isKey() && utf8.length > Limits.KEY_BYTES) {
                throw ValueException.tooLarge("is a key field, so it must be at most 4 KiB");
            }
            values.set(field, utf8);
            given(field);
        } catch (ValueException e) {
            invalid(field, e);
        }
    }

    /** Gives a field's value from a parser's buffer, with no copy made of one that needs no reading. */
    public void value(Field field, char[] text, int offset, int length) {
        if (values.offer(field, text, offset, length)) {
            given(field);
        } else {
            value(field, new String(text, offset, length));
        }
    }

    private void given(Field field) {
        if (field.isKey()) {
            keysGiven++;
        } else {
            dataGiven++;
        }
    }

    /** Notes that a field's value does not fit. */
    public void invalid(Field field, ValueException e) {
        Code code = e.isTooLarge() ? Code.TOO_LARGE : Code.INVALID_VALUE;
        fault(code, field.name(), Words.quote(field.name()) + " " + e.getMessage());
    }

    /** The entry has {@code "$all": true}. */
    public void all() {
        all = true;
    }

    /** The entry has {@code "$match": true}. */
    public void match() {
        match = true;
    }

    /** The entry's {@code $unset} has this name. */
    public void unset(String name) {
        Field field = known(name);
        if (field != null && field.isKey()) {
            fault(
                    Code.INVALID_VALUE,
                    field.name(),
                    Words.quote(field.name()) + " is a key field, so it can't be unset");
        } else if (field != null && !unset.contains(field.position())) {
            unset = new ArrayList<>(unset);
            unset.add(field.position());
        }
    }

    /** Notes a fault of the entry under way. The reason gains the cache's name and the entry's place. */
    public void fault(Code code, @Nullable String field, String reason) {
        String place = line > 0 ? "line " + line : "entry " + index;
        faults.add(new Fault(index, code, field, sheet.name() + ", " + place + ": " + reason));
        if (faults.size() == Limits.FAULTS) {
            throw new Rejection(faults);
        }
    }

    /** Returns the rejection of the whole message, for the caller to throw. The reason gains the cache's name. */
    public Rejection reject(Code code, String reason) {
        return new Rejection(code, sheet.name() + ": " + reason);
    }

    /**
     * Ends a header, whose names were given as an entry's are.
     *
     * @throws Rejection if a name had a fault, which is one of the whole message
     */
    public void endHeader() {
        faults.replaceAll(fault -> new Fault(null, fault.code(), fault.field(), fault.reason()));
        throwFaults();
        startEntry();
    }

    /** Ends the entry under way. What follows belongs to the next. */
    public void endEntry() {
        if (index == Limits.ENTRIES) {
            throw Limits.tooManyEntries(sheet.name());
        }
        // With a value at fault, what the entry lacks is a guess: the misspelt name may be its key.
        Step step = faults.size() == faultsBefore ? step() : null;
        if (step != null) {
            steps.add(step);
            heapBytes += step.entry().size() + Limits.HEAP_BYTES_PER_ENTRY;
            if (heapBytes > Limits.HEAP_BYTES) {
                throw reject(Code.TOO_LARGE, "the message needs over a third of the heap; split it, or raise -Xmx");
            }
        }
        index++;
        startEntry();
    }

    private void startEntry() {
        faultsBefore = faults.size();
        keysGiven = 0;
        dataGiven = 0;
        controlsNamed = 0;
        all = false;
        match = false;
        unset = List.of();
        values.clear();
        Arrays.fill(named, false);
    }

    private @Nullable Step step() {
        boolean fullKey = keysGiven == sheet.keyFields().size();
        boolean data = dataGiven > 0 || !unset.isEmpty();
        if (intent == Intent.ENRICH) {
            return fullKey ? search(List.of()) : null;
        }
        if (intent == Intent.LOAD) {
            return data ? write() : null;
        }
        if (all) {
            if (keysGiven > 0 || data) {
                fault(Code.INVALID_VALUE, "$all", "\"$all\" matches every entry, so it must be alone in its entry");
            }
            return search(List.of());
        }
        if (fullKey) {
            return data && intent == Intent.INPUT ? write() : search(List.of());
        }
        if (keysGiven == 0) {
            missingKey("no key is given; give ", "");
        } else if (intent == Intent.DELETE && !match) {
            missingKey("only part of the key is given; give ", ", or \"$match\": true to delete every match");
        }
        return search(data ? ignored() : List.of());
    }

    private Step write() {
        for (int position : unset) {
            if (values.has(position)) {
                String name = sheet.fields().get(position).name();
                fault(Code.INVALID_VALUE, name, Words.quote(name) + " is both given and unset; keep one");
            }
        }
        return new Step.Write(index, values.entry(), unset);
    }

    private Step search(List<String> ignored) {
        Entry key = values.key();
        return intent == Intent.DELETE ? new Step.Delete(index, key, ignored) : new Step.Find(index, key, ignored);
    }

    private List<String> ignored() {
        return sheet.dataFields().stream()
                .filter(field -> values.has(field.position()) || unset.contains(field.position()))
                .map(Field::name)
                .toList();
    }

    private void missingKey(String before, String after) {
        List<String> missing = sheet.keyFields().stream()
                .filter(field -> !values.has(field.position()))
                .map(Field::name)
                .toList();
        String names = String.join(" and ", missing.stream().map(Words::quote).toList());
        fault(Code.MISSING_KEY, missing.get(0), before + names + after);
    }

    /**
     * Ends the message.
     *
     * @throws Rejection if any entry had a fault
     */
    public Request build() {
        throwFaults();
        return new Request(steps, ReplyRoom.ROWS, index - steps.size());
    }

    private void throwFaults() {
        if (!faults.isEmpty()) {
            throw new Rejection(faults);
        }
    }
}
