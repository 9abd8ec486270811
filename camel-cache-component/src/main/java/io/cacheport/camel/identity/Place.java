package io.cacheport.camel.identity;

import static io.cacheport.camel.identity.StableHash.mix;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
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
 * <p><b>Site and order.</b> The chain of steps without its numbers is the place's site, and the numbers are its {@link
 * Order}. A redelivery may have its parts in another order, so {@link RequestIds} knows a part's write by its site and its
 * keys first.
 *
 * <p><b>How it is kept.</b> {@link PlaceTracker} enters a place before each step and leaves it afterwards, and a cache
 * does the same for each call. The current place is an exchange property, so every copy that a step makes (a part, a
 * wire tap, a {@code seda} message, a pooled exchange) starts from that step's place. Leaving puts the outer place back,
 * which undoes whatever Camel has copied from a part onto its parent. A place holds a hash of its chain and not the
 * chain, so a message that circles for ever holds no more than one that has just come.
 *
 * <p><b>Retries.</b> An error handler runs a failed step again, which must not count as entering it again. See {@link
 * FailedStep}. Each entry makes a new place with no counts, so the steps inside a retried one are numbered as at first.
 *
 * <p><b>Tries.</b> Camel calls no interceptor for {@code doTry} itself. So the first step inside enters its place, which
 * stays on the exchange until a step comes that is not inside, or that it has already had.
 *
 * <p><b>Failure handlers.</b> A place knows whether it is in one, and the {@link WriteScope} that it is in. See {@link Undo}.
 *
 * <p><b>Before there is an id,</b> an exchange needs a place only where it could yet be given one inside a step. So it has
 * none in a route's plain steps, and none at all in a route that is {@linkplain RouteReach closed}.
 *
 * <p><b>Aggregators</b> make a new message. Its place starts afresh, without the id of whichever message it was built on.
 */
public final class Place {
    private static final String CURRENT = "CamelCachePlace";
    private static final long COMPENSATION = StableHash.of("compensation");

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
        /** The steps that are entered from here are entered once in each round. */
        LOOP,
        /** The step does nothing but call a cache. */
        SENDING,
        /** The call that such a step makes, whose reply no code reads before the next step. */
        SENT,
        /** That of a part which a rejection has ended. See {@link RejectionStop}. */
        ENDED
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
    private final long site;
    private final Numbering numbering;
    private final int depth;

    /** Whether the message may have been here before, under the same name. */
    private final boolean isRetry;

    /** If its step gathers parts, the request id that the exchange came to it with. */
    private final @Nullable String idOnEntry;

    private final Kind kind;

    private final MessageState message;

    /** The split or aggregator whose part or result starts here. */
    private final @Nullable Object madeBy;

    /** The run that starts here, if one does. An exchange that is sent again afterwards starts another. */
    private final @Nullable Run run;

    private final long step;
    private final int number;

    /** The later step whose failure has this one run again, if that is why it runs. */
    private final @Nullable FailedStep ahead;

    /** If this is a {@code doTry}, the place that it is in. */
    private final @Nullable Place aroundTry;

    private final boolean isInHandler;

    /** If this is a call, its option {@code undo}. */
    private final @Nullable Boolean undo;

    /** Null if no step of the context could be an undo. */
    private final @Nullable WriteScope scope;

    /** The scopes of the steps that are entered from here, if those are in rounds or branches. */
    private final WriteScope.@Nullable Siblings siblings;

    /** If its step is a saga, this run of it. */
    private volatile Sagas.@Nullable Step sagaStep;

    /** Whether this is a call with {@code once=false}, or a record of a batch at such a call. */
    private volatile boolean isEveryTime;

    private volatile boolean hasFailed;
    private volatile boolean isStartedOver;

    /** The steps that have been entered from here, if any. Copies of an exchange share them, on any threads. */
    @GuardedBy("this")
    private @Nullable StepCounts entered;

    /** Makes the start of a message: in a route, or for a record of a batch at the place that the batch has come to. */
    private Place(
            @Nullable Run run,
            @Nullable Place batch,
            @Nullable Delivery delivery,
            @Nullable Object madeBy,
            @Nullable WriteScope scope) {
        this.run = run;
        this.site = batch == null ? 0 : batch.site;
        this.high = site;
        this.low = 0;
        this.numbering = Numbering.START;
        this.delivery = delivery;
        this.guard = batch == null ? Guard.ERROR_HANDLER : batch.guard;
        this.depth = batch == null ? 0 : batch.depth;
        this.isRetry = false;
        this.isEveryTime = batch != null && batch.isEveryTime;
        this.idOnEntry = null;
        this.kind = batch == null ? Kind.STEP : batch.kind;
        this.message = new MessageState(batch == null ? null : batch.message);
        this.madeBy = madeBy;
        this.step = 0;
        this.number = 0;
        this.ahead = null;
        this.aroundTry = null;
        this.isInHandler = batch != null && batch.isInHandler;
        this.undo = batch == null ? null : batch.undo;
        this.scope = scope;
        this.siblings = null;
    }

    /** How a place is entered. */
    private record Entering(
            long step,
            Kind kind,
            Guard guard,
            @Nullable String id,
            @Nullable Object madeBy,
            UndoRole role) {}

    private Place(
            Exchange exchange,
            Place outer,
            Entering entering,
            int number,
            boolean isRetry,
            @Nullable FailedStep ahead) {
        this.run = null;
        this.step = entering.step;
        this.number = number;
        this.high = mix(mix(outer.high + step) + number);
        this.low = mix(mix(outer.low ^ high) - step);
        this.madeBy = entering.madeBy;
        this.isEveryTime = madeBy != null && outer.isEveryTime;
        this.site = madeBy != null ? outer.site : mix(outer.site + step);
        this.numbering = madeBy != null
                ? outer.numbering.part(site, number, entering.id)
                : outer.kind == Kind.LOOP || number > 1
                        ? outer.numbering.then(site, number - 1, outer.kind == Kind.LOOP)
                        : outer.numbering;
        this.delivery = outer.delivery;
        this.guard = entering.guard;
        this.depth = outer.depth + 1;
        this.isRetry = isRetry || outer.isRetry || outer.isStartedOver;
        this.idOnEntry = entering.id;
        this.kind = entering.kind;
        this.message = outer.message;
        this.ahead = ahead;
        this.aroundTry = kind == Kind.TRY ? outer : null;
        this.isInHandler = outer.isInHandler || entering.role.isInHandler();
        this.undo = entering.role.undo();
        WriteScope around = outer.scopeOfStep(exchange, entering, number);
        this.scope = around == null
                ? null
                : madeBy != null ? around.part() : entering.role.opensScope() ? around.inner() : around;
        this.siblings = scope != null && madeBy == null && (kind == Kind.LOOP || kind == Kind.GATHERING)
                ? new WriteScope.Siblings(scope)
                : null;
    }

    /** Rounds and branches have no places of their own. A round shows in the numbers of its steps, and a branch by its exchange. */
    private @Nullable WriteScope scopeOfStep(Exchange exchange, Entering entering, int number) {
        if (siblings == null || entering.madeBy != null) {
            return scope;
        }
        return kind == Kind.LOOP
                ? siblings.round(entering.role.isInHandler() ? 0 : number)
                : siblings.branch(exchange.getExchangeId());
    }

    /** Returns where an exchange stands, or null if nothing has had reason to follow it yet. */
    public static @Nullable Place of(Exchange exchange) {
        return exchange.hasProperties()
                        && exchange.getProperty(CURRENT) instanceof Place place
                        && (place.run == null || !place.run.isOverFor(exchange))
                ? place
                : null;
    }

    /** Returns how the message of an exchange was delivered, if a consumer that caches know has done that. */
    public static @Nullable Delivery deliveryOf(Exchange exchange) {
        Place place = of(exchange);
        return place == null ? null : place.delivery;
    }

    /** Makes an exchange the start of a message, which an aggregator may have made. */
    static Place start(
            Exchange exchange, @Nullable Delivery delivery, @Nullable Object aggregator, boolean notesWrites) {
        return new Place(
                        new Run(exchange, exchange.getUnitOfWork()),
                        null,
                        delivery,
                        aggregator,
                        notesWrites ? new WriteScope() : null)
                .putOn(exchange);
    }

    /** Makes an exchange a part of the split whose place this is. */
    public Place part(Exchange exchange, Object split, int index) {
        boolean gathers = kind == Kind.GATHERING;
        Entering part = new Entering(
                0,
                gathers ? kind : Kind.STEP,
                guard,
                gathers ? idOnEntry : RequestIds.given(exchange),
                split,
                new UndoRole(false, true, undo));
        return new Place(exchange, this, part, index, false, null).putOn(exchange);
    }

    /**
     * Makes an exchange a message of its own, as a record of the batch that stands here. A batch is cut differently each
     * time, so the record's index is no part of its place.
     */
    public Place record(Exchange exchange, Delivery record, @Nullable Object split) {
        return new Place(null, this, record, split, scope == null ? null : scope.part()).putOn(exchange);
    }

    /** Makes an exchange the compensation of the saga step whose place this is. */
    Place compensation(Exchange exchange, boolean isRetry) {
        Entering handler = new Entering(COMPENSATION, Kind.STEP, Guard.ERROR_HANDLER, null, null, UndoRole.HANDLER);
        return new Place(exchange, this, handler, 1, isRetry, null).putOn(exchange);
    }

    /** Takes an exchange from here into a step of its route. */
    Place enter(Exchange exchange, RouteNode node, UndoRole role) {
        Kind inner = node.gathersParts()
                ? Kind.GATHERING
                : node.isLoop() ? Kind.LOOP : node.sendsToCache() ? Kind.SENDING : Kind.STEP;
        String id = inner == Kind.GATHERING ? RequestIds.given(exchange) : null;
        return enter(
                exchange, new Entering(node.name(), inner, requireNonNullElse(node.guard(), guard), id, null, role));
    }

    /** Takes an exchange from here into a step's call to the cache whose name has this {@link StableHash}. */
    public Place enterCall(Exchange exchange, long name) {
        return enterCall(exchange, name, null);
    }

    /** Does as {@link #enterCall(Exchange, long)} for a step that may have the option {@code undo}. */
    public Place enterCall(Exchange exchange, long name, @Nullable Boolean undo) {
        UndoRole role = undo == null ? UndoRole.NONE : new UndoRole(undo && Undo.isDeadLetter(exchange), false, undo);
        return enter(
                exchange, new Entering(name, kind == Kind.SENDING ? Kind.SENT : Kind.STEP, guard, null, null, role));
    }

    private Place enter(Exchange exchange, Entering entering) {
        long name = entering.step;
        FailedStep failed = FailedStep.takeFrom(exchange, this);
        if (failed == null || !failed.isRetriedBy(exchange)) {
            return new Place(exchange, this, entering, count(name, false), false, null).putOn(exchange);
        }
        return failed.step() == name
                ? new Place(exchange, this, entering, failed.number(), true, null).putOn(exchange)
                : new Place(exchange, this, entering, count(name, true), true, failed).putOn(exchange);
    }

    private synchronized int count(long name, boolean isRetry) {
        if (entered == null) {
            entered = new StepCounts();
        }
        return entered.enter(name, isRetry);
    }

    /** Takes an exchange into those of a step's tries that it is not in yet. */
    Place enterTries(Exchange exchange, List<Long> tries) {
        Place place = this;
        for (int next = isTry() ? tries.indexOf(step) + 1 : 0; next < tries.size(); next++) {
            place = place.enter(
                    exchange, new Entering(tries.get(next), Kind.TRY, Guard.TRY, null, null, UndoRole.SCOPE));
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
            ahead.putBack(exchange, false);
        } else {
            FailedStep inside = FailedStep.takeFrom(exchange, this);
            if (inside != null) {
                new FailedStep(aroundTry, step, number, inside.redeliveries()).putOn(exchange);
            }
        }
        return aroundTry.putOn(exchange).leaveEndedTries(exchange, tries, name);
    }

    /** Has the write of this call applied on every delivery. The steps that follow from it still count once. */
    public void applyEveryTime() {
        isEveryTime = true;
    }

    /** Whether its write has no id that a redelivery would have too. */
    public boolean isEveryTime() {
        return isEveryTime;
    }

    /** Whether its step has ended in a failure. */
    public boolean hasFailed() {
        return hasFailed;
    }

    boolean isStartOfMessage() {
        return run != null;
    }

    boolean isEnded() {
        return kind == Kind.ENDED;
    }

    boolean isTry() {
        return aroundTry != null;
    }

    private synchronized boolean hasEntered(long name) {
        return entered != null && entered.has(name);
    }

    /** Numbers the steps from here as at first, for work that is done over. */
    public synchronized void startOver() {
        isStartedOver = entered != null;
        entered = null;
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
            new Place(exchange, this, new Entering(0, Kind.ENDED, guard, null, null, UndoRole.NONE), 0, false, null)
                    .putOn(exchange);
        }
        if (inner.ahead != null) {
            inner.ahead.putBack(exchange, failed);
        } else if (failed) {
            FailedStep.note(exchange, this, inner.step, inner.number);
        }
    }

    private Place putOn(Exchange exchange) {
        exchange.setProperty(CURRENT, this);
        return this;
    }

    /** Whether this is the start of a message, and an exchange comes to a step that it has had, other than to retry it. */
    boolean isStartedAgain(Exchange exchange, long name) {
        return run != null && hasEntered(name) && !FailedStep.isRetried(exchange);
    }

    boolean isMadeBy(Object splitOrAggregator) {
        return splitOrAggregator.equals(madeBy);
    }

    /** Returns how its message was delivered, if a consumer that caches know has done that. */
    public @Nullable Delivery delivery() {
        return delivery;
    }

    /** Returns what stands for the message, and is the same in every place that it or a copy of it comes to. */
    public Object message() {
        return message;
    }

    MessageState state() {
        return message;
    }

    public Guard guard() {
        return guard;
    }

    long site() {
        return site;
    }

    Numbering numbering() {
        return numbering;
    }

    boolean isRetry() {
        return isRetry;
    }

    boolean isInHandler() {
        return isInHandler;
    }

    @Nullable
    Boolean undo() {
        return undo;
    }

    @Nullable
    WriteScope scope() {
        return scope;
    }

    Sagas.@Nullable Step sagaStep() {
        return sagaStep;
    }

    void setSagaStep(Sagas.Step running) {
        sagaStep = running;
    }

    /** Whether this is a call whose reply nothing reads before the route's next step. */
    boolean isWholeStep() {
        return kind == Kind.SENT;
    }

    /** Returns a name with no spaces. It is empty for the first call to a cache of a message that came straight there. */
    String name() {
        return depth == 1 && number == 1 ? "" : new UUID(high, low).toString();
    }

    @Override
    public String toString() {
        return "Place[" + name() + "]";
    }
}
