package io.cacheport.shard;

import org.jspecify.annotations.Nullable;

/**
 * A command on its way to a shard.
 *
 * @param command what is asked
 * @param epoch which sheet the caller believes the shard has
 * @param id what identifies a repeat of the call, if it may be repeated
 * @param isFromFeed whether the caller is a route on a feed, and must not wait for a full feed any longer
 * @param needsSource whether the caller's sheet has a source, whose entries the shard must have before it answers
 */
public record Call(Command command, long epoch, @Nullable CallId id, boolean isFromFeed, boolean needsSource) {
    /** A call that is not from a feed's route, and needs no source. */
    public Call(Command command, long epoch, @Nullable CallId id) {
        this(command, epoch, id, false, false);
    }

    /** A call without an id, of a command that {@linkplain Command#suitsAnyEpoch suits any epoch}. */
    public Call(Command command) {
        this(command, 0, null);
    }

    Call with(Command other) {
        return new Call(other, epoch, id, isFromFeed, needsSource);
    }
}
