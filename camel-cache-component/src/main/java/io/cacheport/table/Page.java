package io.cacheport.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Part of a walk through a table. A walk gives every entry that is there from its start to its end, each one whole.
 *
 * @param entries the entries, which are fewer than were asked for where they are large
 * @param next where the walk goes on, or null at its end
 */
public record Page(List<Entry> entries, @Nullable Place next) {

    /** A place in a walk. It holds nothing in the table, and stays good when the table moves to another member. */
    public sealed interface Place {}

    /**
     * A place in ascending key order. Each entry comes once.
     *
     * @param key the last key given, or {@link Entry#EMPTY} for the start
     */
    public record ByKey(Entry key) implements Place {
        /** Before the lowest key. */
        public static final ByKey START = new ByKey(Entry.EMPTY);
    }

    /**
     * A place in the order in which the threshold removes entries. An entry that moves back in that order during the
     * walk comes again, as it then stands.
     *
     * @param stamp the stamp of the next entry in that order
     * @param hint that entry, which finds the place at once unless it has moved
     */
    public record ByAge(long stamp, Entry hint) implements Place {
        /** Before the oldest entry. */
        public static final ByAge START = new ByAge(0, Entry.EMPTY);
    }
}
