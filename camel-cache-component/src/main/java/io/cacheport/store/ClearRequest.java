package io.cacheport.store;

import io.cacheport.shard.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last clear of a cache that was asked for.
 *
 * @param tokens its own token, and then those of earlier requests, latest first
 * @param time when it was asked for, by the asking server's clock
 */
record ClearRequest(List<String> tokens, long time) {
    private static final ClearRequest NONE = new ClearRequest(List.of(), 0);

    private static final Codec<ClearRequest> CODEC = Codec.<ClearRequest>of(
                    (out, request) -> {
                        Codec.TEXT.list().write(out, request.tokens);
                        out.writeLong(request.time);
                    },
                    in -> new ClearRequest(Codec.TEXT.list().read(in), in.readLong()))
            .versioned();

    static ClearRequest in(@Nullable Value stored) {
        return stored == null ? NONE : stored.value();
    }

    /** Returns its token, which is empty if no clear has been asked for. */
    String token() {
        return tokens.isEmpty() ? "" : tokens.get(0);
    }

    static final class Value extends Encoded<ClearRequest> {
        Value() {
            this(null);
        }

        Value(@Nullable ClearRequest request) {
            super(CODEC, request);
        }
    }
}
