package io.cacheport.store.clear;

import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.ServerStatus;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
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
    public static final Codec<ServerReport> CODEC = Codec.of(ServerReport::write, ServerReport::read);

    /**
     * What one server knows of a cache's clears. Times are in milliseconds, and 0 is never.
     *
     * @param startedAt when it started the cache
     * @param clearedBeforeStart the last clear that the shared shards had by then
     * @param copyClearedAt the last clear of the entries that it holds itself, in a replica or in a table of its own.
     *     If it holds none, a clear of the shards is its clear too
     */
    public record Standing(long startedAt, long clearedBeforeStart, OptionalLong copyClearedAt) {}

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

    private static void write(DataOutput out, ServerReport report) throws IOException {
        Codec.TEXT.write(out, report.serverId);
        out.writeInt(report.caches.size());
        for (Map.Entry<String, Standing> cache : report.caches.entrySet()) {
            Standing standing = cache.getValue();
            Codec.TEXT.write(out, cache.getKey());
            out.writeLong(standing.startedAt);
            out.writeLong(standing.clearedBeforeStart);
            out.writeBoolean(standing.copyClearedAt.isPresent());
            if (standing.copyClearedAt.isPresent()) {
                out.writeLong(standing.copyClearedAt.getAsLong());
            }
        }
        writeNumbered(out, report.proposals, StoredCodecs.SHEET);
        writeNumbered(out, report.objections, Codec.TEXT.list());
    }

    private static <T> void writeNumbered(DataOutput out, Map<Long, T> byNumber, Codec<T> codec) throws IOException {
        out.writeInt(byNumber.size());
        for (Map.Entry<Long, T> each : byNumber.entrySet()) {
            out.writeLong(each.getKey());
            codec.write(out, each.getValue());
        }
    }

    private static ServerReport read(DataInput in) throws IOException {
        String serverId = Codec.TEXT.read(in);
        Map<String, Standing> caches = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            caches.put(
                    Codec.TEXT.read(in),
                    new Standing(
                            in.readLong(),
                            in.readLong(),
                            in.readBoolean() ? OptionalLong.of(in.readLong()) : OptionalLong.empty()));
        }
        return new ServerReport(
                serverId, caches, readNumbered(in, StoredCodecs.SHEET), readNumbered(in, Codec.TEXT.list()));
    }

    private static <T> Map<Long, T> readNumbered(DataInput in, Codec<T> codec) throws IOException {
        Map<Long, T> byNumber = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            byNumber.put(in.readLong(), codec.read(in));
        }
        return byNumber;
    }
}
