package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.camel.Exchange;
import org.apache.camel.spi.UnitOfWork;
import org.jspecify.annotations.Nullable;

/**
 * Where an exchange stands in the routes that its message runs through. This is what gives each write its request id.
 *
 * <p><b>The rule.</b> A write is known by its message and its place. The message is known by {@code CamelCacheRequestId},
 * or else by its {@link Delivery}. The place is the chain of steps that lead to the write, each with how many times the
 * step around it has entered it, and in a split with the part's index. So no two writes of one delivery have the same
 * place, and a later delivery that gets as far finds the same place again, whatever other branches did or failed to do,
 * and in whatever order threads ran.
 *
 * <p><b>How it is kept.</b> {@link PlaceTracker} enters a place before each step and leaves it afterwards, and a cache
 * does the same for each call. The current place is an exchange property, so every copy that a step makes (a part, a
 * wire tap, a {@code seda} message, a pooled exchange) starts from that step's place. Leaving puts the outer place back,
 * which undoes whatever Camel has copied from a part onto its parent. A place holds a hash of its chain and not the
 * chain, so a message that circles for ever holds no more than one that has just come.
 *
 * <p><b>Retries.</b> An error handler runs a failed step again, which must not count as entering it again. A step that
 * fails leaves a note of Camel's redelivery counter. Once the counter is above that note, steps take the number that
 * they last had, up to the furthest step that has failed: a routing slip retries a whole sub-route. Each entry makes a
 * new place with no counts, so the steps inside a retried one are numbered as at first.
 *
 * <p><b>Tries.</b> Camel calls no interceptor for {@code doTry} itself. So the first step inside enters its place, which
 * stays on the exchange until a step comes that is not inside, or that it has already had.
 *
 * <p><b>Aggregators</b> make a new message. Its place starts afresh, without the id of whichever message it was built on.
 */
public final class Place {
    private static final String CURRENT = "CamelCachePlace";
    private static final String FAILED = "CamelCacheFailedPlace";

    /** What a failure meets on its way out of a place. */
    public enum Guard {
        /** The route's error handler. */
        ERROR_HANDLER,
        /** A {@code doTry}. */
        TRY,
        /** Nothing, as an earlier failure is being handled here. */
        HANDLING
    }

    private enum Kind {
        STEP,
        TRY,
        /** The steps that are entered from here run on parts, which a split, multicast or recipient list gathers. */
        GATHERING,
        /** That of a part which a rejection has ended. See {@link RejectionStop}. */
        ENDED
    }

    /** The note that a failed step leaves. */
    private record Failure(Place outer, long step, int number, int redeliveries) {
        /** Below any counter, which inner error handlers may change meanwhile. */
        static final int RETRYING = -1;

        Failure at(int counter) {
            return new Failure(outer, step, number, counter);
        }
    }

    private record Run(Exchange exchange, @Nullable UnitOfWork work) {
        @SuppressWarnings("ReferenceEquality") // a copy may have its original's id
        boolean isOverFor(Exchange current) {
            return current == exchange && current.getUnitOfWork() != work;
        }
    }

    private final long high;
    private final long low;
    private final @Nullable Delivery delivery;
    private final Guard guard;
    private final boolean isPart;
    private final int depth;

    private final Kind kind;

    /** Stands for the message, and is the same in every place that it or a copy of it comes to. */
    private final Object message;

    /** The split or aggregator whose part or result starts here. */
    private final @Nullable Object madeBy;

    /** The run that starts here, if one does. An exchange that is sent again afterwards starts another. */
    private final @Nullable Run run;

    private final long step;
    private final int number;

    /** The later step whose failure has this one run again, if that is why it runs. */
    private final @Nullable Failure ahead;

    /** If this is a {@code doTry}, the place that it is in. */
    private final @Nullable Place aroundTry;

    private volatile boolean hasFailed;

    /** How often each step has been entered from here. Copies of an exchange share it, on any threads. */
    @GuardedBy("this")
    private @Nullable Map<Long, Integer> entries;

    private Place(Run run, @Nullable Delivery delivery, @Nullable Object madeBy) {
        this.run = run;
        this.high = 0;
        this.low = 0;
        this.delivery = delivery;
        this.guard = Guard.ERROR_HANDLER;
        this.isPart = false;
        this.depth = 0;
        this.kind = Kind.STEP;
        this.message = new Object();
        this.madeBy = madeBy;
        this.step = 0;
        this.number = 0;
        this.ahead = null;
        this.aroundTry = null;
    }

    private Place(
            Place outer,
            long step,
            int number,
            Guard guard,
            @Nullable Object madeBy,
            @Nullable Failure ahead,
            Kind kind) {
        this.run = null;
        this.high = mix(mix(outer.high + step) + number);
        this.low = mix(mix(outer.low ^ high) - step);
        this.delivery = outer.delivery;
        this.guard = guard;
        this.isPart = outer.isPart || madeBy != null || number > 1;
        this.depth = outer.depth + 1;
        this.kind = kind;
        this.message = outer.message;
        this.madeBy = madeBy;
        this.step = step;
        this.number = number;
        this.ahead = ahead;
        this.aroundTry = kind == Kind.TRY ? outer : null;
    }

    /** Returns where an exchange stands, or null if nothing has had reason to follow it yet. */
    public static @Nullable Place of(Exchange exchange) {
        return exchange.hasProperties()
                        && exchange.getProperty(CURRENT) instanceof Place place
                        && (place.run == null || !place.run.isOverFor(exchange))
                ? place
                : null;
    }

    /** Makes an exchange the start of a message, which an aggregator may have made. */
    static Place start(Exchange exchange, @Nullable Delivery delivery, @Nullable Object aggregator) {
        return new Place(new Run(exchange, exchange.getUnitOfWork()), delivery, aggregator).putOn(exchange);
    }

    /** Makes an exchange a part of the split whose place this is. */
    Place part(Exchange exchange, Object split, int index) {
        return new Place(this, 0, index, guard, split, null, kind == Kind.GATHERING ? kind : Kind.STEP).putOn(exchange);
    }

    /** Takes an exchange from here into a step, which changes the guard if it has one. */
    public Place enter(Exchange exchange, long name, @Nullable Guard own, boolean gathers) {
        Guard inner = own != null ? own : guard;
        Kind innerKind = own == Guard.TRY ? Kind.TRY : gathers ? Kind.GATHERING : Kind.STEP;
        if (exchange.getProperty(FAILED) instanceof Failure failure && failure.outer.equals(this)) {
            exchange.removeProperty(FAILED);
            if (redeliveries(exchange) > failure.redeliveries) {
                return (failure.step == name
                                ? new Place(this, name, failure.number, inner, null, null, innerKind)
                                : new Place(this, name, count(name, true), inner, null, failure, innerKind))
                        .putOn(exchange);
            }
        }
        return new Place(this, name, count(name, false), inner, null, null, innerKind).putOn(exchange);
    }

    private synchronized int count(long name, boolean isRetry) {
        if (entries == null) {
            entries = new HashMap<>();
        }
        return entries.merge(name, 1, (before, one) -> isRetry ? before : before + 1);
    }

    /** Takes an exchange into those of a step's tries that it is not in yet. */
    Place enterTries(Exchange exchange, List<Long> tries) {
        Place place = this;
        for (int next = isTry() ? tries.indexOf(step) + 1 : 0; next < tries.size(); next++) {
            place = place.enter(exchange, tries.get(next), Guard.TRY, false);
        }
        return place;
    }

    /** Takes an exchange out of the tries that must have ended, if this step in these tries comes next. */
    Place leaveEndedTries(Exchange exchange, List<Long> tries, long name) {
        if (aroundTry == null) {
            return this;
        }
        int level = tries.indexOf(step);
        if (level >= 0 && !hasEntered(level + 1 < tries.size() ? tries.get(level + 1) : name)) {
            return this;
        }
        if (ahead != null) {
            exchange.setProperty(FAILED, ahead.at(Failure.RETRYING));
        } else if (exchange.getProperty(FAILED) instanceof Failure failure && failure.outer.equals(this)) {
            exchange.setProperty(FAILED, new Failure(aroundTry, step, number, failure.redeliveries));
        }
        return aroundTry.putOn(exchange).leaveEndedTries(exchange, tries, name);
    }

    /** Whether its step has ended in a failure. */
    public boolean hasFailed() {
        return hasFailed;
    }

    boolean isEnded() {
        return kind == Kind.ENDED;
    }

    boolean isTry() {
        return aroundTry != null;
    }

    private synchronized boolean hasEntered(long name) {
        return entries != null && entries.containsKey(name);
    }

    /** Numbers the steps from here as at first, for work that is done over. */
    public synchronized void startOver() {
        entries = null;
    }

    /** Brings an exchange back here from the place that {@link #enter} gave it. */
    public void comeBack(Exchange exchange, Place inner, boolean failed) {
        putOn(exchange);
        if (failed) {
            inner.hasFailed = true;
        }
        if (inner.kind == Kind.GATHERING) {
            RejectionStop.clearFrom(exchange);
        } else if (kind == Kind.GATHERING && RejectionStop.liftFrom(exchange)) {
            new Place(this, 0, 0, guard, null, null, Kind.ENDED).putOn(exchange);
        }
        if (inner.ahead != null) {
            exchange.setProperty(FAILED, inner.ahead.at(failed ? redeliveries(exchange) : Failure.RETRYING));
        } else if (failed) {
            exchange.setProperty(FAILED, new Failure(this, inner.step, inner.number, redeliveries(exchange)));
        }
    }

    private static int redeliveries(Exchange exchange) {
        return exchange.getIn().getHeader(Exchange.REDELIVERY_COUNTER) instanceof Integer count ? count : 0;
    }

    private Place putOn(Exchange exchange) {
        exchange.setProperty(CURRENT, this);
        return this;
    }

    /** Whether this is the start of a message, and an exchange comes to a step that it has had, other than to retry it. */
    boolean isStartedAgain(Exchange exchange, long name) {
        return run != null
                && hasEntered(name)
                && !(exchange.getProperty(FAILED) instanceof Failure failure
                        && redeliveries(exchange) > failure.redeliveries);
    }

    boolean isMadeBy(Object splitOrAggregator) {
        return splitOrAggregator.equals(madeBy);
    }

    @Nullable
    Delivery delivery() {
        return delivery;
    }

    public Object message() {
        return message;
    }

    public Guard guard() {
        return guard;
    }

    /** Whether a message may have any number of places like this one. */
    boolean isPart() {
        return isPart;
    }

    /** Returns a name with no spaces. It is empty for the first call to a cache of a message that came straight there. */
    String name() {
        return depth == 1 && number == 1 ? "" : new UUID(high, low).toString();
    }

    /** Returns the name of a step, from words that are the same in every JVM that has the route. */
    public static long nameOf(String words) {
        long name = 0;
        for (int i = 0; i < words.length(); i++) {
            name = mix(name + words.charAt(i));
        }
        return name;
    }

    /** SplitMix64. */
    private static long mix(long value) {
        long mixed = value + 0x9e3779b97f4a7c15L;
        mixed = (mixed ^ (mixed >>> 30)) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
        return mixed ^ (mixed >>> 31);
    }

    @Override
    public String toString() {
        return "Place[" + name() + "]";
    }
}
