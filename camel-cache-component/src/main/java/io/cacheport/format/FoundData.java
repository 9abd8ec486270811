package io.cacheport.format;

import io.cacheport.sheet.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored values to set on one record, and which of them have been taken for a place in it. */
public final class FoundData {
    /** Takes values. */
    public interface Sink<E extends Exception> {
        /** Takes a field's stored text. */
        void accept(Field field, String stored) throws E;
    }

    private final List<Field> fields;
    private final @Nullable String[] stored;
    private final boolean[] isTaken;

    /** Takes the fields to set, and their stored text by position, with null for every other field. */
    FoundData(List<Field> fields, @Nullable String[] stored) {
        this.fields = fields;
        this.stored = stored;
        this.isTaken = new boolean[stored.length];
    }

    /** Returns the same values, with none taken. */
    public FoundData anew() {
        return new FoundData(fields, stored);
    }

    /** Whether every value has been taken, or there was none. */
    public boolean isUsedUp() {
        for (int position = 0; position < stored.length; position++) {
            if (stored[position] != null && !isTaken[position]) {
                return false;
            }
        }
        return true;
    }

    /** Takes a field's value, if there is one to set. It can be taken again. */
    public @Nullable String take(@Nullable Field field) {
        if (field == null) {
            return null;
        }
        isTaken[field.position()] = true;
        return stored[field.position()];
    }

    /** Takes the values that are left, in the order of their fields. */
    public <E extends Exception> void takeRest(Sink<E> sink) throws E {
        for (Field field : fields) {
            String text = isTaken[field.position()] ? null : take(field);
            if (text != null) {
                sink.accept(field, text);
            }
        }
    }
}
