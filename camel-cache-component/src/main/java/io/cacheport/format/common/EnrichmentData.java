package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the {@code enrich} port found, record by record. */
public final class EnrichmentData {
    private final NameMemo<Field> names;

    private final Sheet sheet;
    private final @Nullable String into;
    private final int fields;
    private final EnrichedFields wanted;
    private final List<Row> rows;
    private int row;
    private int index = -1;

    /** Takes the rows of the records that could be looked up, by ascending index. */
    public EnrichmentData(Sheet sheet, FormatOptions options, List<Row> rows) {
        this(sheet, options.into(), options.fieldsOf(sheet), rows);
    }

    /** The same, for a format that reads the names of the fields in its own way. */
    public EnrichmentData(Sheet sheet, @Nullable String into, EnrichedFields wanted, List<Row> rows) {
        this.sheet = sheet;
        this.into = into;
        this.fields = sheet.fields().size();
        this.wanted = wanted;
        this.names = new NameMemo<>(wanted::named);

        this.rows = rows;
    }

    /** Returns the fields that are set on a record, if its entry has them. */
    public EnrichedFields fields() {
        return wanted;
    }

    /** Returns the entry that was found for the next record. For a miss, it is empty. */
    public Entry nextEntry() {
        index++;
        Row answer = row < rows.size() && rows.get(row).index() == index ? rows.get(row++) : null;
        return answer != null && answer.action() == Action.FOUND ? answer.entry() : Entry.EMPTY;
    }

    /** Returns every entry that was found for the next record. */
    public List<Entry> nextEntries() {
        index++;
        List<Entry> found = new ArrayList<>();
        for (; row < rows.size() && rows.get(row).index() == index; row++) {
            if (rows.get(row).action() == Action.FOUND) {
                found.add(rows.get(row).entry());
            }
        }
        return found;
    }

    /** Returns the stored data to set on the next record. For a miss, there is none. */
    public FoundData next() {
        return dataOf(nextEntry());
    }

    /** Returns the stored data of every match of the next record. */
    public List<FoundData> nextMatches() {
        return nextEntries().stream().map(this::dataOf).toList();
    }

    /** Returns the data of a miss. */
    public FoundData none() {
        return dataOf(Entry.EMPTY);
    }

    /** Does as {@link EnrichedFields#named}, for the member at a place of a record. */
    public @Nullable Field named(int place, String member) {
        return names.at(place, member);
    }

    /** Whether an entry has any of the fields that are set. */
    public boolean hasData(Entry entry) {
        for (int position = 0, at = 0; position < fields && at < entry.size(); position++) {
            long span = entry.spanAt(at);
            if (span != Entry.ABSENT && wanted.has(position)) {
                return true;
            }
            at = Entry.after(at, span);
        }
        return false;
    }

    /** Returns the stored data to set from an entry. */
    public FoundData dataOf(Entry entry) {
        long[] spans = new long[fields];
        for (int position = 0, at = 0; position < fields; position++) {
            long span = entry.spanAt(at);
            spans[position] = wanted.has(position) ? span : Entry.ABSENT;
            at = Entry.after(at, span);
        }
        return new FoundData(this, entry, spans);
    }

    /** Returns the place in the message of the record that {@link #next} was last called for. */
    public int index() {
        return index;
    }

    /**
     * Returns the rejection of the record under way, whose member has a field's name but is not a valid value of that
     * field.
     *
     * @param what how it differs, such as "is an object"
     */
    public Rejection conflict(Field field, String member, String what) {
        return new Rejection(
                List.of(
                        Fault.of(
                                sheet,
                                index,
                                Fault.Code.CONFLICT,
                                field.name(),
                                "the record's " + Words.quote(into == null ? member : into + "/" + member) + " " + what
                                        + ", and the field "
                                        + Words.quote(field.name())
                                        + " would overwrite it; put the data elsewhere with the option \"into\", or leave that field out of \"fields\"")));
    }

    /** Returns the rejection of a record whose member of the name {@code into} can't be an older list of matches. */
    public static Rejection noPlaceForList(Sheet sheet, String into) {
        return new Rejection(
                Fault.Code.INVALID_VALUE,
                sheet.name() + ": a record's " + Words.quote(into)
                        + " holds something other than a list, which the matches would replace; give the option into another name");
    }

    /** Returns the rejection of a record whose member of the name {@code into} holds something that the data would displace. */
    public static Rejection noPlaceIn(Sheet sheet, String into) {
        return new Rejection(
                Fault.Code.INVALID_VALUE,
                sheet.name() + ": a record's " + Words.quote(into)
                        + " holds a list or a plain value, which the data would replace; give the option into another name");
    }
}
