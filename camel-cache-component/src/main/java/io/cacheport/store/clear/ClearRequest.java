package io.cacheport.store.clear;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.shard.codec.Codec;
import java.util.List;
import java.util.UUID;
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

    /**
     * One clear.
     *
     * @param token what tells it from the others
     * @param asked what it has in common with its repeats, and with an equal request after its id has been forgotten
     * @param count how many entries the asking server saw go
     */
    public record Clear(String token, String asked, long count, boolean forgetsIds) {}

    private static final Codec<List<Clear>> CLEARS = Codec.<Clear>of(
                    (out, clear) -> {
                        Codec.TEXT.write(out, clear.token);
                        Codec.TEXT.write(out, clear.asked);
                        out.writeLong(clear.count);
                        out.writeBoolean(clear.forgetsIds);
                    },
                    in -> new Clear(Codec.TEXT.read(in), Codec.TEXT.read(in), in.readLong(), in.readBoolean()))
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

    /** Returns the clear that a request would repeat, unless a later clear has forgotten its id. */
    @Nullable
    Clear findAsked(String asked) {
        return clears.stream()
                .filter(clear -> clear.asked.equals(asked) || clear.forgetsIds)
                .findFirst()
                .filter(clear -> clear.asked.equals(asked))
                .orElse(null);
    }

    /** Returns the clear of a new request. Servers that get one request at the same time give it the same token. */
    Clear next(String asked, long count, boolean forgetsIds) {
        String since = clears.stream()
                .filter(Clear::forgetsIds)
                .map(Clear::token)
                .findFirst()
                .orElse("");
        return new Clear(UUID.nameUUIDFromBytes((asked + since).getBytes(UTF_8)).toString(), asked, count, forgetsIds);
    }

    /** Whether one of the clears that an earlier request lacks forgets ids. */
    boolean forgetsIdsSince(ClearRequest earlier) {
        return clears.stream()
                .takeWhile(clear -> !clear.token.equals(earlier.token()))
                .anyMatch(clear -> clear.forgetsIds && earlier.find(clear.token) == null);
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
