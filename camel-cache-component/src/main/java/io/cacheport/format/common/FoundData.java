package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.table.Entry;
import io.cacheport.table.Rejection;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored values to set on one record, and which of them have been written into it so far. */
public final class FoundData {
    public interface Sink<E extends Exception> {
        /** Takes a field's stored text. */
        void accept(Field field, String stored) throws E;
    }

    private final EnrichmentData enrichment;
    private final Entry entry;
    private final long[] spans;
    private final boolean[] isTaken;

    /** Takes an entry, and by position the spans of the fields to set. Every other field is {@link Entry#ABSENT}. */
    FoundData(EnrichmentData enrichment, Entry entry, long[] spans) {
        this.enrichment = enrichment;
        this.entry = entry;
        this.spans = spans;
        this.isTaken = new boolean[spans.length];
    }

    /** Returns the same values, with none taken. */
    public FoundData anew() {
        return new FoundData(enrichment, entry, spans);
    }

    /** Returns the fields that are set, and their names. */
    public EnrichedFields fields() {
        return enrichment.fields();
    }

    /** Whether every value has been taken, or there was none. */
    public boolean isUsedUp() {
        for (int position = 0; position < spans.length; position++) {
            if (spans[position] != Entry.ABSENT && !isTaken[position]) {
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
        long span = takeSpan(field);
        return span == Entry.ABSENT
                ? null
                : new String(
                        entry.packed(), Entry.from(span), Entry.to(span) - Entry.from(span), StandardCharsets.UTF_8);
    }

    /** Does as {@link #take}, but gives a new Java object. */
    public @Nullable Object takeValue(Field field) {
        long span = takeSpan(field);
        return span == Entry.ABSENT ? null : field.type().toJava(entry.packed(), Entry.from(span), Entry.to(span));
    }

    private long takeSpan(Field field) {
        isTaken[field.position()] = true;
        return spans[field.position()];
    }

    /** Does as {@link EnrichedFields#named}, for the member at a place of the record. */
    public @Nullable Field named(int place, String member) {
        return enrichment.named(place, member);
    }

    /** Whether a field has been taken. */
    public boolean isTaken(Field field) {
        return isTaken[field.position()];
    }

    /** See {@link EnrichmentData#conflict}. */
    public Rejection conflict(Field field, String member, String what) {
        return enrichment.conflict(field, member, what);
    }

    /** Puts the values that have not been taken into a record, as new Java objects. */
    public void putRest(Map<? super String, @Nullable Object> record) {
        fields().putValues(entry, field -> !isTaken(field), record);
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
