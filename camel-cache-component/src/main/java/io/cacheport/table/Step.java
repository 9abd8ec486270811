package io.cacheport.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one entry of a message asks of the table. */
public sealed interface Step {

    /** Returns the entry's place in its message. */
    int index();

    /** Returns the key, whole or in part, and any data to store. {@link Entry#EMPTY} stands for every entry. */
    Entry entry();

    /**
     * Adds or updates the entry with a full key.
     *
     * @param unset the positions of the stored data fields to drop
     */
    record Write(int index, Entry entry, List<Integer> unset) implements Step {}

    /**
     * Looks up every entry that has the given key fields.
     *
     * @param ignored what the rows report as not stored
     */
    record Find(int index, Entry entry, List<String> ignored) implements Step {}

    /**
     * Deletes every entry that has the given key fields.
     *
     * @param ignored what the rows report as not stored
     */
    record Delete(int index, Entry entry, List<String> ignored) implements Step {}

    /**
     * Replaces the data of an entry only if it is still as expected. If not, it is answered as a lookup.
     *
     * @param expected the whole entry, or null if there should be none
     */
    record Swap(int index, Entry entry, @Nullable Entry expected) implements Step {}

    /** Looks up a full key. On a miss, the table watches the key for the {@link Fill} that follows. */
    record Reserve(int index, Entry entry) implements Step {}

    /**
     * Adds a loaded entry unless its key was written, deleted or cleared meanwhile. If so, it is answered as a lookup.
     *
     * @param version the {@link Outcome#version} that the {@link Reserve} was answered with
     */
    record Fill(int index, Entry entry, long version) implements Step {}
}
