package io.cacheport.table.request;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what the rules have made of an endpoint's messages of one entry, so that the next of the same shape needs no
 * {@link RequestBuilder}. It knows no rule itself.
 *
 * <p>A shape is the set of fields that an entry gives. If an entry has nothing else, and each value is already as its field
 * stores it, then no rule looks at the values, and the step depends on the shape alone. A shape is learnt only if the rules
 * have made a plain lookup or write of just those values. It must be asked only for messages that are read in the same way:
 * under one sheet, for one intent and with the same options.
 */
public final class EntryShapes {
    private static final int MOST = 16;

    /** A shape has a bit for each field, by its position. */
    private record Known(long shape, boolean writes) {}

    private final Sheet sheet;

    /** Threads that learn at once may lose a shape, which is then learnt again. */
    private volatile Known[] known = {};

    /** Starts with no shape. */
    public EntryShapes(Sheet sheet) {
        this.sheet = sheet;
    }

    /** Begins the one entry of a message. */
    public Candidate begin() {
        return new Candidate();
    }

    /** The values of an entry that may have a known shape. */
    public final class Candidate {
        private final EntryDraft values = new EntryDraft(sheet.fields());
        private boolean isPlain = true;
        private long shape;

        private Candidate() {}

        /** Takes a value, or null for anything else that the entry has, and returns whether it may still have a shape. */
        public boolean add(Field field, @Nullable String text) {
            boolean hasFreeBit = field.position() < Long.SIZE && !values.has(field.position());
            isPlain = isPlain && hasFreeBit && text != null && isSurelyValue(field, text) && values.offer(field, text);
            shape |= 1L << field.position();
            return isPlain;
        }

        /** Whether blank text is a value depends on the port, and so is for the rules to say. */
        private boolean isSurelyValue(Field field, String text) {
            return !text.isBlank() && !sheet.input().standsForNull(field, text);
        }

        /** Returns the request of the entry, or null if the rules must read it. */
        public @Nullable Request request() {
            Known found = isPlain ? find() : null;
            return found == null ? null : Request.of(step(found.writes, values.entry()));
        }

        private @Nullable Known find() {
            for (Known each : known) {
                if (each.shape == shape) {
                    return each;
                }
            }
            return null;
        }

        /** Takes note of what the rules have read the entry as, and returns that. */
        public Request learn(Request read) {
            Known[] before = known;
            if (isPlain
                    && before.length < MOST
                    && find() == null
                    && read.equals(Request.of(step(read.writes(), values.entry())))) {
                Known[] more = Arrays.copyOf(before, before.length + 1);
                more[before.length] = new Known(shape, read.writes());
                known = more;
            }
            return read;
        }
    }

    private static Step step(boolean writes, Entry entry) {
        return writes ? new Step.Write(0, entry, List.of(), WriteOptions.NONE) : new Step.Find(0, entry, List.of());
    }
}
