package io.cacheport.shard;

import java.util.List;

/** What a server asks of a shard to keep a copy of it, in a database or as a replica. */
public sealed interface CopyCommand extends Command {
    @Override
    default boolean changes() {
        return false;
    }

    @Override
    default boolean suitsAnyEpoch() {
        return true;
    }

    /** Asks for the shard's position. */
    record ReadPosition() implements CopyCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return new Response.Reached(shard.position());
        }
    }

    /** Asks for the commits that follow the position of a copy. */
    record ReadCommits(Position after, CopyScope reader) implements CopyCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            List<Response.Applied> commits = shard.commitLog().between(after, shard.position(), reader);
            return new Response.Commits(
                    commits == null ? List.of() : commits, commits == null, shard.position(), context.now());
        }
    }

    /** Takes an image, which the caller names. It is answered with an empty piece. */
    record TakeImage(long name, CopyScope scope) implements CopyCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.snapshots().begin(name, shard.image(scope));
        }
    }

    /** Asks for the pieces of an image, one after the other from 0. */
    record ReadPiece(long name, int number) implements CopyCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            return from(shard);
        }

        /** Needs no lock, as an image does not change. */
        Response from(ShardState shard) {
            return shard.snapshots().piece(name, number);
        }
    }
}
