package io.cacheport.store.clear;

import io.cacheport.shard.codec.Codec;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.hazelcast.Encoded;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one live server says of itself.
 *
 * @param member its Hazelcast member, or null for a client
 * @param statuses its status, by cache
 */
record ServerReport(@Nullable String member, Map<String, ServerStatus> statuses) {
    private static final Codec<ServerReport> CODEC =
            Codec.of(ServerReport::write, ServerReport::read).versioned();

    private static void write(DataOutput out, ServerReport report) throws IOException {
        Codec.TEXT.writeOptional(out, report.member);
        out.writeInt(report.statuses.size());
        for (Map.Entry<String, ServerStatus> status : report.statuses.entrySet()) {
            Codec.TEXT.write(out, status.getKey());
            Codec.TEXT.write(out, status.getValue().serverId());
            out.writeLong(status.getValue().clearedAt().toEpochMilli());
            Codec.TEXT.write(out, status.getValue().cause().name());
        }
    }

    private static ServerReport read(DataInput in) throws IOException {
        ServerReport report = new ServerReport(Codec.TEXT.readOptional(in), new HashMap<>());
        for (int left = in.readInt(); left > 0; left--) {
            report.statuses.put(
                    Codec.TEXT.read(in),
                    new ServerStatus(
                            Codec.TEXT.read(in),
                            Instant.ofEpochMilli(in.readLong()),
                            ServerStatus.Cause.valueOf(Codec.TEXT.read(in))));
        }
        return report;
    }

    static final class Value extends Encoded<ServerReport> {
        Value() {
            this(null);
        }

        Value(@Nullable ServerReport report) {
            super(CODEC, report);
        }
    }
}
