package io.cacheport.table;

import java.util.List;

/**
 * One line of a reply.
 *
 * @param index the place in the message of the entry that this answers, from 0
 * @param action what happened
 * @param entry the entry as it now stands, as it stood if it is gone, or the given key for a miss
 * @param ignored the data fields that were sent with a partial key, and so not stored
 * @param hint what a caller that has a loader should know
 */
public record Row(int index, Action action, Entry entry, List<String> ignored, LoaderHint hint) {

    /** A row that ignored nothing. */
    public Row(int index, Action action, Entry entry) {
        this(index, action, entry, List.of(), LoaderHint.NONE);
    }
}
