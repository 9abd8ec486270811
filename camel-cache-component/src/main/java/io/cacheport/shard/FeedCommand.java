package io.cacheport.shard;

import java.util.List;

/** What a server that has a route on the {@code changes} or {@code evicted} port asks of a shard. See {@link Feed}. */
public sealed interface FeedCommand extends Command {
    @Override
    default boolean changes() {
        return true;
    }

    /** Asks how many rows a feed holds, and says whether this server still has a route for it. */
    record Peek(FeedKind kind, boolean isWanted) implements FeedCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            Feed feed = shard.feeds().of(kind);
            if (isWanted) {
                feed.noteRoute(context.now());
            } else if (context.view() == null) {
                feed.disown();
            }
            return new Response.Backlog(feed.isFollowed(), feed.size());
        }
    }

    /**
     * Has the shard keep rows from now on, unless it already does.
     *
     * @param again whether this server has followed the feed before, which means that the shard has been made anew
     */
    record Follow(FeedKind kind, boolean again) implements FeedCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            Feed feed = shard.feeds().of(kind);
            return feed.isFollowed()
                    ? new Response.Occupied()
                    : shard.commit(
                            context,
                            new Effect.Following(kind, again || feed.standing() == Feed.Standing.DROPPED),
                            0,
                            List::of);
        }
    }

    /** Drops a feed, if it is still full and an orphan. */
    record Drop(FeedKind kind) implements FeedCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            Feed feed = shard.feeds().of(kind);
            return feed.isFull() && feed.isOrphan(context.now())
                    ? shard.commit(context, new Effect.Unfollowing(kind), feed.size(), List::of)
                    : new Response.Occupied();
        }
    }

    /** Takes or renews a feed's lease. */
    record Hold(FeedKind kind, long reader) implements FeedCommand {
        @Override
        public boolean isAwaited() {
            return true;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            Feed feed = shard.feeds().of(kind);
            feed.noteRoute(context.now());
            PendingChange change = shard.change();
            boolean isDraining = change != null && change.hasReached(PendingChange.Phase.DRAINING);
            return (isDraining ? feed.isHeldBy(reader) : feed.isFreeFor(reader, context.now()))
                    ? shard.commit(context, new Effect.Lease(kind, reader, context.now(), 0), 0, List::of)
                    : new Response.Occupied();
        }
    }

    /** Asks for the oldest rows, as the holder of the lease. */
    record Read(FeedKind kind, long reader) implements FeedCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            Feed feed = shard.feeds().of(kind);
            return new Response.Fed(feed.isHeldBy(reader) ? feed.oldest() : List.of());
        }
    }

    /**
     * Gives the lease back, with the rows up to a number delivered. If the lease has passed to another server, that
     * server delivers the rows again.
     */
    record Release(FeedKind kind, long reader, long delivered) implements FeedCommand {
        @Override
        public boolean suitsAnyEpoch() {
            return true;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.feeds().of(kind).isHeldBy(reader)
                    ? shard.commit(context, new Effect.Lease(kind, Feed.NOBODY, 0, delivered), 0, List::of)
                    : new Response.Occupied();
        }
    }
}
