package io.cacheport.store.clear;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.shard.RequestId;
import io.cacheport.store.Answer;
import io.cacheport.store.ServerStatus;
import io.cacheport.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The clears of a cache of which each server has a table of its own, so that no commit reaches the others.
 *
 * <p>The {@link ClearBoard} holds the cache's last request, as a token. A server clears when the token is not one that it
 * has acted on, so no clocks are compared, and nobody waits for anybody. The lock makes a request and the following of
 * another take turns.
 */
final class SignalledClears implements CacheClears {
    private final String cache;
    private final Consumer<Boolean> clearOwnCopy;
    private final ClearBoard board;
    private final ServerReports reports;
    private final Clock clock;
    private final long startedAt;
    private volatile ClearRequest actedOn;
    private volatile long clearedAt;

    SignalledClears(
            String cache, Consumer<Boolean> clearOwnCopy, ClearBoard board, ServerReports reports, Clock clock) {
        this.cache = cache;
        this.clearOwnCopy = clearOwnCopy;
        this.board = board;
        this.reports = reports;
        this.clock = clock;
        this.startedAt = clock.millis();
        this.actedOn = board.lastRequest(cache);
    }

    ServerReport.Standing standing() {
        return new ServerReport.Standing(startedAt, 0, OptionalLong.of(clearedAt));
    }

    @Override
    public synchronized Answer<Long> request(@Nullable RequestId id, boolean forgetsIds, Supplier<Answer<Long>> clear) {
        String asked = (id == null
                        ? UUID.randomUUID()
                        : UUID.nameUUIDFromBytes((id.origin() + " " + id.id()).getBytes(UTF_8)))
                .toString();
        ClearRequest earlier = board.lastRequest(cache);
        ClearRequest.Clear first = earlier.findAsked(asked);
        if (first != null) {
            follow();
            return new Answer<>(first.count(), true);
        }
        Answer<Long> cleared = clear.get();
        cleared(append(earlier.next(asked, cleared.value(), forgetsIds), earlier));
        return cleared;
    }

    /** Adds a clear to the latest request, however many servers add theirs at once. */
    private ClearRequest append(ClearRequest.Clear clear, ClearRequest seen) {
        ClearRequest earlier = seen;
        while (earlier.find(clear.token()) == null) {
            if (!earlier.equals(seen)) {
                catchUp(earlier); // another server's request, which appending would mark as acted on
            }
            ClearRequest next = earlier.then(clear, clock.millis());
            if (board.replace(cache, earlier, next)) {
                return next;
            }
            earlier = board.lastRequest(cache);
        }
        if (!earlier.token().equals(clear.token())) {
            catchUp(earlier);
        }
        return earlier;
    }

    /** After a split, the cluster may for a moment hold a request that is older than the one acted on. */
    boolean isNews(ClearRequest request) {
        return !request.token().isEmpty() && actedOn.find(request.token()) == null;
    }

    /** Clears this server's table, if another server has asked for that. */
    synchronized void follow() {
        ClearRequest request = board.lastRequest(cache);
        if (isNews(request)) {
            catchUp(request);
            cleared(request);
        }
    }

    private void catchUp(ClearRequest request) {
        clearOwnCopy.accept(request.forgetsIdsSince(actedOn));
    }

    private void cleared(ClearRequest request) {
        actedOn = request;
        clearedAt = clock.millis();
        reports.post();
    }

    @Override
    public @Nullable Instant lastCleared() {
        ClearRequest request = board.lastRequest(cache);
        return request.clears().isEmpty() ? null : Instant.ofEpochMilli(request.time());
    }

    @Override
    public List<ServerStatus> servers() {
        return reports.statuses(cache, 0);
    }
}
