package io.cacheport.store.clear;

import io.cacheport.shard.codec.Codec;
import io.cacheport.store.ServerStatus;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** What one live server says of itself: its id, and its standing in each cache by name. */
public record ServerReport(String serverId, Map<String, Standing> caches) {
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
    }

    private static ServerReport read(DataInput in) throws IOException {
        ServerReport report = new ServerReport(Codec.TEXT.read(in), new HashMap<>());
        for (int left = in.readInt(); left > 0; left--) {
            report.caches.put(
                    Codec.TEXT.read(in),
                    new Standing(
                            in.readLong(),
                            in.readLong(),
                            in.readBoolean() ? OptionalLong.of(in.readLong()) : OptionalLong.empty()));
        }
        return report;
    }
}
