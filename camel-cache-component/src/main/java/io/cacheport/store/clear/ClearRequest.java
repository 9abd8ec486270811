package io.cacheport.store.clear;

import io.cacheport.shard.codec.Codec;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The clears of a cache that were last asked for.
 *
 * @param clears the latest, and then earlier ones
 * @param time when the latest was asked for, by the asking server's clock
 */
public record ClearRequest(List<Clear> clears, long time) {
    private static final int REMEMBERED = 100;

    /** The request of a cache that has never been cleared. */
    public static final ClearRequest NONE = new ClearRequest(List.of(), 0);

    /** One clear: what tells it from the others, and how many entries the asking server saw go. */
    public record Clear(String token, long count) {}

    private static final Codec<List<Clear>> CLEARS = Codec.<Clear>of(
                    (out, clear) -> {
                        Codec.TEXT.write(out, clear.token);
                        out.writeLong(clear.count);
                    },
                    in -> new Clear(Codec.TEXT.read(in), in.readLong()))
            .list();

    public static final Codec<ClearRequest> CODEC = Codec.<ClearRequest>of(
                    (out, request) -> {
                        CLEARS.write(out, request.clears);
                        out.writeLong(request.time);
                    },
                    in -> new ClearRequest(CLEARS.read(in), in.readLong()))
            .versioned();

    /** Returns the token of the latest clear, which is empty if none has been asked for. */
    String token() {
        return clears.isEmpty() ? "" : clears.get(0).token;
    }

    @Nullable
    Clear find(String token) {
        return clears.stream()
                .filter(clear -> clear.token.equals(token))
                .findAny()
                .orElse(null);
    }

    ClearRequest then(Clear latest, long now) {
        return new ClearRequest(
                Stream.concat(Stream.of(latest), clears.stream())
                        .limit(REMEMBERED)
                        .toList(),
                now);
    }

    /** Whether this request came after another. Clocks decide only if neither request knows of the other. */
    public boolean follows(ClearRequest other) {
        return other.find(token()) == null && (find(other.token()) != null || time > other.time);
    }
}
