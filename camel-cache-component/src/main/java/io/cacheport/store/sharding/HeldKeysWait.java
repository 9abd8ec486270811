package io.cacheport.store.sharding;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import io.cacheport.shard.TwoPhaseCommand;
import io.cacheport.store.CallBatch;
import io.cacheport.store.ForwardingTransport;
import io.cacheport.store.StoreException;
import io.cacheport.store.Transport;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats a call for as long as a {@link ShardedTransaction} holds its keys, since a shard's thread must never wait. It
 * lies below the numbering of calls, so that all tries have one id, and a late copy of one is not applied again.
 *
 * @param number the number of the shard that it reaches
 */
public record HeldKeysWait(Transport shard, int number, TransactionRecovery recovery, Clock clock)
        implements ForwardingTransport {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(HeldKeysWait.class);

    /** The line slows every transaction on its shard, so it is only for those that have had no luck without it. */
    private static final Duration BEFORE_THE_LINE = Duration.ofMillis(50);

    private static final Duration PAUSE = Duration.ofNanos(200_000);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);

    @Override
    public Transport delegate() {
        return shard;
    }

    @Override
    public Response send(Call call) {
        return after(call, shard.send(call));
    }

    @Override
    public Supplier<Response> enlist(Call call, CallBatch batch) {
        Supplier<Response> first = shard.enlist(call, batch);
        return () -> after(call, first.get());
    }

    private Response after(Call call, Response first) {
        if (!(first instanceof Response.Held)) {
            return first;
        }
        if (call.command() instanceof TwoPhaseCommand.Prepare prepare) {
            return prepare.waits() ? await(call, first, prepare.transaction()) : first;
        }
        return await(call, first, ThreadLocalRandom.current().nextLong());
    }

    private Response await(Call call, Response first, long ticket) {
        long began = clock.nanos();
        boolean isInLine = false;
        Response response = first;
        while (response instanceof Response.Held held) {
            Duration waited = clock.since(began);
            if (waited.compareTo(PATIENCE) > 0 || Thread.currentThread().isInterrupted()) {
                throw heldTooLong(recovery.cache());
            }
            if (held.overdue() != null) {
                recovery.settle(number, held.overdue(), call.command().mayGiveUpShard());
            } else {
                isInLine |= waited.compareTo(BEFORE_THE_LINE) > 0;
                clock.pause(pause(waited, isInLine ? standInLine(ticket, true) : 0));
            }
            response = shard.send(call);
        }
        // A part that has been prepared has left the line by that.
        if (isInLine && !(call.command() instanceof TwoPhaseCommand.Prepare && response instanceof Response.Applied)) {
            leaveLine(ticket);
        }
        return response;
    }

    private static Duration pause(Duration waited, int ahead) {
        long nanos = PAUSE.toNanos() * (1 + 4L * ahead) + waited.toNanos() / 50;
        return Duration.ofNanos(Math.min(nanos, LONGEST_PAUSE.toNanos()));
    }

    private int standInLine(long ticket, boolean stays) {
        return shard.send(new Call(new TwoPhaseCommand.StandInLine(ticket, stays))) instanceof Response.InLine line
                ? line.ahead()
                : 0;
    }

    private void leaveLine(long ticket) {
        try {
            standInLine(ticket, false);
        } catch (StoreException e) {
            LOG.debug("A place in the line of a shard of {} is left to lapse", recovery.cache(), e);
        }
    }

    static StoreException heldTooLong(String cache) {
        return new StoreException(
                StoreException.Kind.UNAVAILABLE,
                cache + ": other messages for several shards have held these keys for " + PATIENCE.toSeconds()
                        + " s; send the message again");
    }
}
