package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.table.Rejection;
import org.jspecify.annotations.Nullable;

/** The stored values to set on one record, and which of them have been written into it so far. */
public final class FoundData {
    public interface Sink<E extends Exception> {
        /** Takes a field's stored text. */
        void accept(Field field, String stored) throws E;
    }

    private final EnrichmentData enrichment;
    private final @Nullable String[] stored;
    private final boolean[] isTaken;

    /** Takes the stored text of the fields to set by position, with null for every other field. */
    FoundData(EnrichmentData enrichment, @Nullable String[] stored) {
        this.enrichment = enrichment;
        this.stored = stored;
        this.isTaken = new boolean[stored.length];
    }

    /** Returns the same values, with none taken. */
    public FoundData anew() {
        return new FoundData(enrichment, stored);
    }

    /** Returns the fields that are set, and their names. */
    public EnrichedFields fields() {
        return enrichment.fields();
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

    /** Whether a field has been taken. */
    public boolean isTaken(Field field) {
        return isTaken[field.position()];
    }

    /** See {@link EnrichmentData#conflict}. */
    public Rejection conflict(Field field, String member, String what) {
        return enrichment.conflict(field, member, what);
    }

    /** Takes the values that are left, in the order of their fields. */
    public <E extends Exception> void takeRest(Sink<E> sink) throws E {
        for (Field field : enrichment.fields().all()) {
            String text = isTaken[field.position()] ? null : take(field);
            if (text != null) {
                sink.accept(field, text);
            }
        }
    }
}
