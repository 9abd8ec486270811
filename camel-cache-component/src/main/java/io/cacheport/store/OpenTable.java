package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.Response.Described;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.sheet.SimpleFolding;
import io.cacheport.store.change.Attachments;
import io.cacheport.store.change.Settlement;
import io.cacheport.store.change.SheetChange;
import io.cacheport.store.change.Survey;
import io.cacheport.store.sharding.ShardCalls;
import io.cacheport.table.Row;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table that this server has open, under whichever sheet is in force. Each sheet has a {@link TableClient} of its own. A
 * shard that has another sheet than a client's tells it so, and the table then {@linkplain #follow follows}.
 *
 * <p>A server's own sheet is offered once, at its start. In a cluster it is passed over if it has been replaced, as the server
 * may only have missed the change. After that the shards lead, but for one case: a shard that has been lost is made anew
 * with the sheet of whichever server comes first, and a server that knows a later sheet puts that in force again.
 */
final class OpenTable {
    private static final Logger LOG = LoggerFactory.getLogger(OpenTable.class);
    private static final Duration PAUSE = Duration.ofMillis(5);
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);
    private static final Duration MEND_AGAIN = Duration.ofSeconds(30);

    private final ShardTransports transports;
    private final Settlement settlement;
    private final ShardCalls calls;
    private final Clock clock;
    private final boolean keepsClient;
    private final Instant openedAt;
    private final ReentrantLock following = new ReentrantLock();

    /** The sheet that this server was last given, and the one that it is putting in force. */
    private volatile Sheet own;

    private volatile @Nullable Sheet offered;

    private volatile Consumer<List<Row>> departures = departed -> {};
    private volatile Consumer<TableClient> listener = next -> {};
    private volatile @Nullable TableClient client;
    private volatile @Nullable Described inForce;
    private volatile boolean isOwnOffered;
    private volatile boolean isFoldingChosen;
    private volatile boolean isFoldingForced;
    private volatile Deadline nextLook;

    @GuardedBy("following")
    private Deadline nextMend;

    private volatile String whyMixed = "";

    /** {@code keepsClient} has one client serve every sheet. It is for heads and claims, whose fields never change. */
    OpenTable(ShardTransports transports, Sheet own, ShardCalls calls, Clock clock, boolean keepsClient) {
        this.transports = transports;
        this.settlement = new Settlement(transports, departed -> departures.accept(departed));
        this.own = own;
        this.calls = calls;
        this.clock = clock;
        this.keepsClient = keepsClient;
        this.openedAt = Instant.ofEpochMilli(clock.millis());
        this.nextLook = clock.deadlineIn(Duration.ZERO);
        this.nextMend = nextLook;
    }

    void attach(Attachments named) {
        transports.attach(named);
    }

    private Survey survey() {
        return Survey.take(transports, 1, settlement);
    }

    /**
     * Returns the sheet in force if {@link #start} would replace it, and otherwise null.
     *
     * @throws SheetException if this server could not run with it
     */
    @Nullable
    Sheet sheetToReplace() {
        Survey survey = survey();
        Described latest = survey.latest();
        if (latest == null) {
            return null;
        }
        new SheetMigration(latest.sheet(), own).checkKind();
        chooseFolding(latest, survey);
        if (isDueAtStart(latest)) {
            return survey.isWhole() ? latest.sheet() : null;
        }
        sheetToRunWith(latest);
        return null;
    }

    /** A table that has the {@link SimpleFolding} must open, so it keeps that if its keys can't take the full one. */
    private void chooseFolding(Described latest, Survey survey) {
        if (isFoldingChosen
                || !survey.isWhole()
                || !SimpleFolding.isIn(latest.sheet())
                || !SimpleFolding.wouldChange(own)) {
            return;
        }
        try {
            previewStart();
        } catch (SheetException e) {
            own = SimpleFolding.of(own);
            isFoldingForced = true;
            warnOfFolding(e);
        }
        isFoldingChosen = true;
    }

    private void warnOfFolding(SheetException refusal) {
        LOG.warn(
                "Cache {} goes on ignoring case character by character, until a start or a change of its sheet finds"
                        + " this mended: {}",
                own,
                refusal.getMessage());
    }

    /** Throws {@link SheetException} if a cache of another kind has the name. */
    void checkKind() {
        Described latest = survey().latest();
        if (latest != null) {
            new SheetMigration(latest.sheet(), own).checkKind();
        }
    }

    private boolean isDueAtStart(Described latest) {
        return transports.isLocal()
                ? !latest.sheet().equals(own)
                : SheetMigration.hashOf(latest.sheet()) != SheetMigration.hashOf(own)
                        && !latest.replaced().contains(own);
    }

    /** Returns what {@link #start} would do to the table. */
    List<String> previewStart() {
        return new SheetChange(settlement, own, clock).run(this::isDueAtStart, true);
    }

    /**
     * Offers this server's sheet, and returns the first client.
     *
     * @param leaving takes the entries that this server's calls remove by threshold or expiry
     * @param told is given the client of each later sheet. It must not wait for a call to the table
     * @throws SheetException if the sheet is refused
     */
    TableClient start(Consumer<List<Row>> leaving, Consumer<TableClient> told) {
        departures = leaving;
        Survey survey = survey();
        if (survey.failure() != null) {
            throw survey.failure();
        }
        Described latest = survey.latest();
        if (latest != null) {
            new SheetMigration(latest.sheet(), own).checkKind();
            chooseFolding(latest, survey);
        }
        if (latest != null && survey.isWhole() && isDueAtStart(latest)) {
            log(new SheetChange(settlement, own, clock).run(this::isDueAtStart, false));
            survey = survey();
        }
        Survey last = survey;
        whileFollowing(() -> takeUp(last));
        listener = told;
        if (isOwnOffered && !client().sheet().equals(own)) {
            LOG.warn(
                    "{}: the cluster has replaced this server's sheet, so this server runs with the cluster's; give it"
                            + " that sheet too, or change its own while it runs to put that back in force",
                    own);
        }
        return client();
    }

    /** Returns the client of the latest sheet that this server knows of. */
    TableClient client() {
        return requireNonNull(client);
    }

    Sheet sheetOfShards() {
        Described latest = inForce;
        return latest == null ? own : latest.sheet();
    }

    Instant inForceSince() {
        Described latest = inForce;
        return latest == null || latest.since() == 0 ? openedAt : Instant.ofEpochMilli(latest.since());
    }

    /**
     * Does as {@link SheetChange#run}, and takes up the new sheet. A table whose start had to keep the simple folding tries
     * the full one again, and takes the rest of the sheet without it if need be.
     */
    List<String> change(Sheet sheet, boolean isDryRun) {
        try {
            List<String> done = changeTo(sheet, isDryRun);
            if (!isDryRun) {
                isFoldingForced = false;
            }
            return done;
        } catch (SheetException e) {
            if (!isFoldingForced || !SimpleFolding.isIn(sheetOfShards()) || !SimpleFolding.wouldChange(sheet)) {
                throw e;
            }
            List<String> done = changeTo(SimpleFolding.of(sheet), isDryRun);
            if (!isDryRun) {
                warnOfFolding(e);
            }
            return done;
        }
    }

    private List<String> changeTo(Sheet sheet, boolean isDryRun) {
        SheetChange change = new SheetChange(settlement, sheet, clock);
        if (isDryRun) {
            return change.run(any -> true, true);
        }
        offered = sheet;
        try {
            List<String> done = change.run(any -> true, false);
            own = sheet;
            isOwnOffered = true;
            log(done);
            return done;
        } finally {
            offered = null;
            followIfInReach();
        }
    }

    private void log(List<String> done) {
        if (!done.isEmpty()) {
            LOG.info("Cache {} has a new sheet in force", own);
        }
    }

    private void followIfInReach() {
        try {
            follow(() -> true);
        } catch (StoreException e) {
            LOG.debug("Cache {} will take up its sheet with its next call", own, e);
        }
    }

    /** Waits a moment for a change that holds a call up. */
    void awaitChange() {
        if (Thread.currentThread().isInterrupted()) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE, own + ": the wait for the change of its sheet was interrupted");
        }
        clock.pause(PAUSE);
        lookAtChange();
    }

    /** Now and then, ends a change that has been decided, or whose coordinator has died. */
    void lookAtChange() {
        if (nextLook.hasPassed()) {
            nextLook = clock.deadlineIn(LOOK_AGAIN);
            follow(() -> true);
        }
    }

    /**
     * Asks the shards for the sheet in force, and takes it up.
     *
     * @param isNeeded is asked when it is this caller's turn, as another may have done it by then
     */
    void follow(BooleanSupplier isNeeded) {
        whileFollowing(() -> {
            if (isNeeded.getAsBoolean()) {
                takeUp(survey());
            }
        });
    }

    private void whileFollowing(Runnable work) {
        clock.beforeBlocking(() -> !following.isLocked() || following.isHeldByCurrentThread());
        following.lock();
        try {
            work.run();
        } finally {
            following.unlock();
        }
    }

    private void takeUp(Survey first) {
        Survey survey = mend(first) ? survey() : first;
        Described latest = survey.latest();
        TableClient before = client;
        Described known = inForce;
        Sheet sheet = latest != null ? sheetToRunWith(latest) : before != null ? before.sheet() : own;
        TableClient next = before != null && (keepsClient || sheet.equals(before.sheet()))
                ? before
                : new TableClient(sheet, this, transports, departures, calls, clock);
        inForce = latest != null ? latest : known;
        next.takeUp(survey);
        client = next;
        boolean isNews = latest != null && (known == null || known.version() != latest.version());
        if (before != null && (isNews || !next.equals(before))) {
            try {
                listener.accept(next);
            } finally {
                if (!next.equals(before)) {
                    before.supersede();
                }
            }
        }
    }

    /** Makes any change that the shards are owed, and returns whether it has tried. */
    @SuppressWarnings("GuardedBy") // takeUp runs under the lock
    private boolean mend(Survey survey) {
        Described latest = survey.latest();
        Described known = inForce;
        if (latest == null || !survey.isWhole() || offered != null || !nextMend.hasPassed()) {
            return false;
        }
        Sheet due;
        Predicate<Described> isWanted = now -> now.version() == latest.version();
        if (!isOwnOffered && isDueAtStart(latest)) {
            due = own;
            isWanted = this::isDueAtStart;
        } else if (known != null
                && latest.version() <= known.version()
                && SheetMigration.hashOf(latest.sheet()) != SheetMigration.hashOf(known.sheet())
                && !latest.replaced().contains(known.sheet())) {
            due = known.sheet();
        } else {
            due = survey.isMixed() ? latest.sheet() : null;
        }
        try {
            if (due != null) {
                new SheetChange(settlement, due, clock).run(isWanted, false);
            }
        } catch (SheetException e) {
            nextMend = clock.deadlineIn(MEND_AGAIN);
            whyMixed = String.valueOf(e.getMessage());
            LOG.warn("Cache {} has shards with another sheet than this server's, and they keep it", own);
        }
        isOwnOffered = true;
        return due != null;
    }

    /** Returns the sheet in force with the settings that are this server's own. */
    private Sheet sheetToRunWith(Described latest) {
        Sheet sheet = latest.sheet();
        Sheet beingOffered = offered;
        if (beingOffered != null && sheet.equals(beingOffered)) {
            return beingOffered;
        }
        Sheet given = own;
        if (sheet.equals(given)) {
            return given;
        }
        SheetMigration migration = new SheetMigration(sheet, given);
        migration.checkKind();
        // A sheet that was once in force as a whole has no settings that are meant for this server alone.
        return latest.replaced().containsWhole(given)
                ? migration.currentWithEndpointsOfOffered()
                : SheetMigration.hashOf(sheet) == SheetMigration.hashOf(given)
                        ? given
                        : migration.currentInPlaceOfOffered();
    }

    /** Returns the failure of a call to a shard that has another sheet than the one in force. */
    StoreException mixed() {
        return new StoreException(
                whyMixed.isEmpty() ? StoreException.Kind.UNAVAILABLE : StoreException.Kind.MISCONFIGURED,
                own + " has a shard that has yet to get the sheet in force. " + whyMixed);
    }

    /** Lets go of the table. Its entries end only if they are this server's alone. */
    void close() {
        transports.close();
    }
}
