package io.cacheport.table;

import org.jspecify.annotations.Nullable;

/**
 * When a change was made, and by whom.
 *
 * @param time the time of its commit in milliseconds, or 0 if that was not kept
 * @param user who sent its message, if that is known
 */
public record Stamp(long time, @Nullable String user) {
    /** The stamp of a row on {@code evicted}, and of one that release 0.2.0 has left in a checkpoint. */
    public static final Stamp NONE = new Stamp(0, null);

    /** Returns the stamp of what happened at the same time, but by no sender's wish. */
    public Stamp withoutUser() {
        return user == null ? this : new Stamp(time, null);
    }

    /** Estimates the heap that its user's name takes. */
    public long userBytes() {
        return user == null ? 0 : 48 + 2L * user.length();
    }
}
