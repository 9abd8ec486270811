package io.cacheport.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.cacheport.format.common.EnrichedFields;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Puts JSON together in UTF-8. An entry's values are stored as they are shown, so writing them is copying; a JSON
 * generator would take four times as long. Jackson escapes the text that needs it.
 */
final class JsonBuffer implements Entry.ValueSink<RuntimeException> {
    private static final int LONGEST_NUMBER = 20;

    private final List<Field> fields;
    private byte[] bytes;
    private int length;

    JsonBuffer(Sheet sheet, int capacity) {
        fields = sheet.fields();
        bytes = new byte[capacity];
    }

    JsonBuffer add(char ascii) {
        reserve(1);
        bytes[length++] = (byte) ascii;
        return this;
    }

    JsonBuffer add(byte[] json) {
        return add(json, 0, json.length);
    }

    private JsonBuffer add(byte[] json, int offset, int count) {
        reserve(count);
        System.arraycopy(json, offset, bytes, length, count);
        length += count;
        return this;
    }

    JsonBuffer addNumber(long number) {
        reserve(LONGEST_NUMBER);
        length = NumberOutput.outputLong(number, bytes, length);
        return this;
    }

    /** Adds a member for each of the entry's values, and a comma after each. */
    JsonBuffer addValues(Entry entry) {
        entry.forEach(fields.size(), this);
        return this;
    }

    /** Adds members as {@link #addValues(Entry)} does, but only for the fields at some positions, under their names in a record. */
    JsonBuffer addValues(Entry entry, BitSet positions, EnrichedFields names) {
        entry.forEach(positions.length(), (position, utf8, offset, count) -> {
            if (positions.get(position)) {
                add(names.jsonMember(position)).addValue(fields.get(position), utf8, offset, count);
            }
        });
        return this;
    }

    @Override
    public void accept(int position, byte[] utf8, int offset, int count) {
        Field field = fields.get(position);
        add(field.jsonMember()).addValue(field, utf8, offset, count);
    }

    private void addValue(Field field, byte[] utf8, int offset, int count) {
        if (!field.type().isText()) {
            add(utf8, offset, count);
        } else if (!addPlainText(utf8, offset, count)) {
            addText(new String(utf8, offset, count, UTF_8));
        }
        add(',');
    }

    /** Adds text in quotes, unless it turns out to need escapes. */
    private boolean addPlainText(byte[] utf8, int offset, int count) {
        reserve(count + 2);
        byte[] to = bytes;
        int at = length;
        to[at++] = '"';
        for (int i = 0; i < count; i++) {
            byte next = utf8[offset + i];
            if ((next & 0xff) < ' ' || next == '"' || next == '\\') {
                return false;
            }
            to[at + i] = next;
        }
        to[at + count] = '"';
        length = at + count + 1;
        return true;
    }

    JsonBuffer addText(String text) {
        return add('"').add(JsonStringEncoder.getInstance().quoteAsUTF8(text)).add('"');
    }

    /** Ends an object or a list, replacing the comma that follows its last member. */
    JsonBuffer close(char bracket) {
        return dropComma().add(bracket);
    }

    JsonBuffer dropComma() {
        length -= bytes[length - 1] == ',' ? 1 : 0;
        return this;
    }

    JsonBuffer clear() {
        length = 0;
        return this;
    }

    private void reserve(int count) {
        if (count > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.addExact(length + count, Math.min(length, 1 << 26) + 64));
        }
    }

    int length() {
        return length;
    }

    /** Empties the buffer into a stream. */
    void drainTo(OutputStream out) throws IOException {
        out.write(bytes, 0, length);
        length = 0;
    }

    /** Empties the buffer into a collector. The buffer must not end inside a character. */
    void drainTo(TextCollector pieces) {
        pieces.addPiece(toString());
        length = 0;
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, UTF_8);
    }
}
