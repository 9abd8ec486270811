package io.cacheport.format.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.format.common.EnrichedFields;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Enriches JSON by splicing values into its text, so that all else stays as it was typed: digits, escapes and layout.
 */
final class JsonSplice {
    private final Sheet sheet;
    private final EnrichmentData enrichment;
    private final EnrichedFields fields;
    private final Reader original;
    private final @Nullable String into;
    private final TextCollector out;
    private final JsonBuffer members;

    /** The positions of the fields that are set. */
    private final BitSet wanted = new BitSet();

    private final char[] buffer = new char[1024];
    private long position;

    /** Takes a reader at the start of one valid message. */
    JsonSplice(Sheet sheet, Reader original, EnrichmentData enrichment, @Nullable String into) {
        this.enrichment = enrichment;
        this.sheet = sheet;
        this.original = original;
        this.into = into;
        this.out = TextCollector.limited(sheet);
        this.members = new JsonBuffer(sheet, 256);
        this.fields = enrichment.fields();
        fields.all().forEach(field -> wanted.set(field.position()));
    }

    /** Returns the message, once its last record has its data. */
    String finish() throws IOException {
        original.transferTo(out);
        return out.toString();
    }

    /** Adds the next record's data to it. It has no member of the same names, and its closing brace is at an offset. */
    void appendNext(long end) throws IOException {
        if (fields.isList()) {
            appendList(nextList(), end);
        } else {
            append(enrichment.nextEntry(), wanted, into, end);
        }
    }

    /** Sets the next record's data on it. The parser is at its start, and moves to its end. */
    void setNext(JsonParser parser) throws IOException {
        if (fields.isList()) {
            setList(nextList(), parser);
            return;
        }
        Entry entry = enrichment.nextEntry();
        if (wanted.stream().anyMatch(entry::has)) {
            set(entry, into, parser);
        } else {
            parser.skipChildren();
        }
    }

    private String nextList() {
        members.clear().add('[');
        for (Entry match : enrichment.nextEntries()) {
            members.add('{').addValues(match, wanted, fields).close('}').add(',');
        }
        return members.close(']').toString();
    }

    private void setList(String list, JsonParser parser) throws IOException {
        boolean isSet = false;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken value = parser.nextToken();
            if (!name.equals(into)) {
                parser.skipChildren();
            } else if (value == JsonToken.START_ARRAY || value == JsonToken.VALUE_NULL) {
                replace(list, parser);
                isSet = true;
            } else {
                throw EnrichmentData.noPlaceForList(sheet, name);
            }
        }
        if (!isSet) {
            appendList(list, parser.currentTokenLocation().getCharOffset());
        }
    }

    private void appendList(String list, long end) throws IOException {
        insert(members.clear().add(',').addText(requireNonNull(into)).add(':') + list, end);
    }

    private void set(Entry entry, @Nullable String member, JsonParser parser) throws IOException {
        BitSet lacking = (BitSet) wanted.clone();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken value = parser.nextToken();
            Field field = member == null ? fields.named(name) : null;
            String stored = field != null ? entry.text(field.position()) : null;
            if (field != null && stored != null) {
                if (value.isStructStart() && field.type() != FieldType.JSON) {
                    throw enrichment.conflict(
                            field, name, value == JsonToken.START_ARRAY ? "is a list" : "is an object");
                }
                replace(field.type().toJson(stored), parser);
                lacking.clear(field.position());
            } else if (!name.equals(member)) {
                parser.skipChildren();
            } else if (value == JsonToken.START_OBJECT) {
                set(entry, null, parser);
                lacking.clear();
            } else if (value != JsonToken.VALUE_NULL) {
                throw EnrichmentData.noPlaceIn(sheet, name);
            } else {
                replace(
                        members.clear()
                                .add('{')
                                .addValues(entry, wanted, fields)
                                .close('}')
                                .toString(),
                        parser);
                lacking.clear();
            }
        }
        append(entry, lacking, member, parser.currentTokenLocation().getCharOffset());
    }

    private void append(Entry entry, BitSet positions, @Nullable String member, long end) throws IOException {
        members.clear().add(',');
        if (member != null) {
            members.addText(member).add(':').add('{');
        }
        int start = members.length();
        if (members.addValues(entry, positions, fields).length() > start) {
            insert((member != null ? members.close('}') : members.dropComma()).toString(), end);
        }
    }

    /** Puts members, which start with a comma, after a record's last one: before the spaces in front of its closing brace. */
    private void insert(String added, long end) throws IOException {
        StringBuilder spaces = new StringBuilder(0);
        boolean isFirst = false;
        while (position < end) {
            int read = read(end);
            int marks = read;
            while (marks > 0 && buffer[marks - 1] <= ' ') {
                marks--;
            }
            if (marks > 0) {
                moveOut(spaces);
                out.write(buffer, 0, marks);
                isFirst = buffer[marks - 1] == '{';
            }
            spaces.append(buffer, marks, read - marks);
        }
        out.write(added, isFirst ? 1 : 0, added.length() - (isFirst ? 1 : 0));
        moveOut(spaces);
    }

    private void moveOut(StringBuilder spaces) throws IOException {
        if (!spaces.isEmpty()) {
            out.append(spaces);
            spaces.setLength(0);
        }
    }

    /** Writes JSON in place of the value that the parser is at the start of. */
    private void replace(String json, JsonParser parser) throws IOException {
        for (long start = parser.currentTokenLocation().getCharOffset(); position < start; ) {
            out.write(buffer, 0, read(start));
        }
        parser.skipChildren().finishToken();
        for (long end = parser.currentLocation().getCharOffset(); position < end; ) {
            read(end);
        }
        out.write(json);
    }

    /** Fills the buffer, to no further than an offset, and returns how many characters it has. */
    private int read(long until) throws IOException {
        int read = original.read(buffer, 0, (int) Math.min(buffer.length, until - position));
        if (read < 0) {
            throw new EOFException("The message changed while it was read");
        }
        position += read;
        return read;
    }
}
