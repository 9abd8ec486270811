package io.cacheport.store.clear;

import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.ServerStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What one live server says of itself: its id, its standing in each cache by name, and its part in the
 * {@link SheetProposals}, by their numbers.
 */
public record ServerReport(
        String serverId, Map<String, Standing> caches, Map<Long, Sheet> proposals, Map<Long, List<String>> objections) {
    private static final Codec<Map<String, Standing>> CACHES = Codec.TEXT.mapTo(Standing.CODEC);
    private static final Codec<Map<Long, Sheet>> PROPOSALS = Codec.LONG.mapTo(StoredCodecs.SHEET);
    private static final Codec<Map<Long, List<String>>> OBJECTIONS = Codec.LONG.mapTo(Codec.TEXT.list());

    public static final Codec<ServerReport> CODEC = Codec.of(
            (out, report) -> {
                Codec.TEXT.write(out, report.serverId);
                CACHES.write(out, report.caches);
                PROPOSALS.write(out, report.proposals);
                OBJECTIONS.write(out, report.objections);
            },
            in -> new ServerReport(Codec.TEXT.read(in), CACHES.read(in), PROPOSALS.read(in), OBJECTIONS.read(in)));

    /**
     * What one server knows of a cache's clears. Times are in milliseconds, and 0 is never.
     *
     * @param startedAt when it started the cache
     * @param clearedBeforeStart the last clear that the shared shards had by then
     * @param copyClearedAt the last clear of the entries that it holds itself, in a replica or in a table of its own.
     *     If it holds none, a clear of the shards is its clear too
     */
    public record Standing(long startedAt, long clearedBeforeStart, OptionalLong copyClearedAt) {
        private static final Codec<Standing> CODEC = Codec.of(
                (out, standing) -> {
                    out.writeLong(standing.startedAt);
                    out.writeLong(standing.clearedBeforeStart);
                    out.writeBoolean(standing.copyClearedAt.isPresent());
                    if (standing.copyClearedAt.isPresent()) {
                        out.writeLong(standing.copyClearedAt.getAsLong());
                    }
                },
                in -> new Standing(
                        in.readLong(),
                        in.readLong(),
                        in.readBoolean() ? OptionalLong.of(in.readLong()) : OptionalLong.empty()));
    }

    Optional<ServerStatus> status(String cache, long shardsClearedAt) {
        return Optional.ofNullable(caches.get(cache)).map(standing -> {
            long clearedAt = standing.copyClearedAt.orElse(shardsClearedAt);
            return clearedAt > standing.clearedBeforeStart
                    ? new ServerStatus(serverId, Instant.ofEpochMilli(clearedAt), ServerStatus.Cause.REQUESTED)
                    : new ServerStatus(serverId, Instant.ofEpochMilli(standing.startedAt), ServerStatus.Cause.STARTUP);
        });
    }

    /** Whether its server runs a cache, and has neither made nor answered a proposal for that. */
    boolean owesAnswer(long proposal, String cache) {
        return caches.containsKey(cache) && !proposals.containsKey(proposal) && !objections.containsKey(proposal);
    }
}
