package io.cacheport.store.change;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.ChangeCommand;
import io.cacheport.shard.ChangeCommand.Wish;
import io.cacheport.shard.ChangePlan;
import io.cacheport.shard.PendingChange.Phase;
import io.cacheport.shard.Response;
import io.cacheport.shard.Response.Described;
import io.cacheport.sheet.Losses;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.store.ShardTransports;
import io.cacheport.store.StoreException;
import io.cacheport.table.Conversion;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts another sheet in force for a running table. A restart, a changed file and a call all come here.
 *
 * <p>It is an online copy followed by a two-phase commit. The server that has the sheet coordinates, and the first shard
 * keeps the decision. Every step is a commit, so backups and the database follow it like any write.
 *
 * <ol>
 *   <li><b>Begin.</b> Each shard, the first one first, reserves room for its copy. That is also the lock: a shard takes part
 *       in one change at a time, and builds no table for {@code replace} meanwhile.
 *   <li><b>Copy.</b> While lookups and writes go on, {@link TableCopy} converts the entries as of the beginning, and then
 *       the changes since, until few are left. A change of rules alone, such as a formula or the threshold, copies nothing.
 *   <li><b>Drain.</b> What takes several calls, such as the delivery of a feed's rows, is given 5 s to end.
 *   <li><b>Fence.</b> Writes wait. The last changes, the ids and the undelivered rows are copied, and losses are counted.
 *       A table that gains {@code persist} has its last {@link Attachments} stored.
 *   <li><b>Seal.</b> Each shard promises to switch.
 *   <li><b>Decide.</b> The first shard switches. That one commit is the change. The others are told.
 * </ol>
 *
 * <p>Until the last step the old table is untouched, so a refusal or a failure only drops the copy, and a dry run is the
 * first two steps. If a shard moves or is cleared on the way, the change begins again.
 *
 * <p>The coordinator keeps no state that others need. A server that meets a change asks the first shard to
 * {@linkplain Settlement settle} it, which that does if it has decided, or has not heard from the coordinator for 10 s. So a
 * coordinator that dies holds writes up for that long, and the change is then whole or absent. The first shard keeps its
 * decision until every other has it, and takes no other change before.
 *
 * <p>A switch gives the shard a new epoch, so a call that was made for the old sheet changes nothing. Its message is read
 * again under the new one.
 */
public final class SheetChange {
    private static final Logger LOG = LoggerFactory.getLogger(SheetChange.class);
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration LONGEST_CATCHING_UP = Duration.ofSeconds(30);
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(20);
    private static final int FEW_CHANGES = 1000;
    private static final int MOST_ATTEMPTS = 10;

    private final Settlement settlement;
    private final ShardTransports transports;
    private final Sheet sheet;
    private final Clock clock;

    /** By the sheet that a shard has. There are several only if the table is {@linkplain Survey#isMixed mixed}. */
    private final Map<Sheet, Losses> losses = new LinkedHashMap<>();

    public SheetChange(Settlement settlement, Sheet sheet, Clock clock) {
        this.settlement = settlement;
        this.transports = settlement.transports();
        this.sheet = sheet;
        this.clock = clock;
    }

    /**
     * Makes the change, and returns what it has done, a line each.
     *
     * @param isWanted is asked about the sheet in force, whenever it is this change's turn
     * @param isDryRun whether only to find out what the change would do
     * @throws SheetException if it is refused
     * @throws StoreException if a shard can't be reached, or stays busy. The change is then whole or absent
     */
    public List<String> run(Predicate<Described> isWanted, boolean isDryRun) {
        try {
            return runInItsTurn(isWanted, isDryRun);
        } finally {
            transports.closeSpares();
        }
    }

    private List<String> runInItsTurn(Predicate<Described> isWanted, boolean isDryRun) {
        Deadline patience = clock.deadlineIn(PATIENCE);
        for (int attempts = 0; attempts < MOST_ATTEMPTS; ) {
            Survey survey = Survey.take(transports, sheet.shards(), settlement);
            Described inForce = survey.latest();
            if (inForce == null || !survey.isWhole()) {
                throw Participants.outOfReach(sheet, survey.failure());
            }
            if (survey.isChanging()) {
                pauseUntil(patience);
                continue;
            }
            if (!isWanted.test(inForce) || (inForce.sheet().equals(sheet) && !survey.isMixed())) {
                return List.of();
            }
            try {
                return attempt(survey, inForce, patience, isDryRun);
            } catch (Participants.Disturbed e) {
                LOG.debug("The change of the sheet of {} begins again", sheet, e);
                attempts++;
            }
        }
        throw new StoreException(
                StoreException.Kind.UNAVAILABLE,
                sheet + " keeps its sheet, as its shards keep moving or being cleared; try again later");
    }

    private void pauseUntil(Deadline patience) {
        if (patience.hasPassed() || Thread.currentThread().isInterrupted()) {
            throw new StoreException(
                    StoreException.Kind.BUSY,
                    sheet + " is being replaced, loaded or changed already; try again when that is done");
        }
        clock.pause(PAUSE);
    }

    private List<String> attempt(Survey survey, Described inForce, Deadline patience, boolean isDryRun) {
        SheetMigration migration = new SheetMigration(inForce.sheet(), sheet);
        migration.checkKind();
        List<SheetMigration> ofShards = new ArrayList<>();
        for (int shard = 0; shard < inForce.sheet().shards(); shard++) {
            Sheet own = requireNonNull(survey.of(shard)).sheet();
            ofShards.add(own.equals(inForce.sheet()) ? migration : new SheetMigration(own, sheet));
        }
        losses.clear();
        ofShards.forEach(each -> losses.computeIfAbsent(each.current(), unused -> each.losses()));
        migration.checkKeeping(survey.entries());
        // One table can't be made of each server's, nor each server's of one.
        boolean startsEmpty = !transports.isLocal() && migration.changesOwner();
        if (startsEmpty) {
            migration.checkMayStartEmpty(survey.entries());
        }
        transports.checkSuits(sheet);
        if (!inForce.sheet().equals(sheet)) {
            transports.checkSuitsOtherServers(sheet);
        }

        Participants shards = new Participants(
                new ChangePlan(
                        ChangePlan.versionAfter(inForce.version(), clock.millis()),
                        sheet,
                        startsEmpty || !ofShards.stream().allMatch(SheetMigration::keepsLayout),
                        ofShards.stream().anyMatch(SheetMigration::changesKey),
                        Math.max(ofShards.size(), sheet.shards()),
                        inForce.replaced().after(inForce.sheet(), sheet)),
                settlement,
                clock);
        Described.Pending change = new Described.Pending(shards.plan.version(), shards.plan.span());
        boolean isSettled = false;
        try {
            boolean moves = ofShards.stream().anyMatch(SheetMigration::movesEntries);
            begin(shards, survey, ofShards.size(), moves, patience);
            TableCopy copy = shards.plan.copies() ? copy(shards, ofShards, moves, startsEmpty) : null;
            if (isDryRun) {
                count(shards);
            } else {
                Runnable storeLatest = moveAttachments(shards, inForce);
                seal(shards, copy, storeLatest);
                transports.keep(sheet.shards());
                isSettled = settlement.settle(change, Wish.SWITCH, false) == Settlement.Ending.SWITCHED;
                if (!isSettled) {
                    throw new Participants.Disturbed();
                }
            }
        } finally {
            if (!isSettled) {
                giveUp(change);
            }
            transports.endTrialOfDatabase();
        }
        List<String> done = new ArrayList<>(migration.differences());
        losses.values().forEach(each -> done.addAll(each.all()));
        return done;
    }

    private void begin(Participants shards, Survey survey, int sources, boolean moves, Deadline patience) {
        long share = 0;
        for (int shard = 0; shard < sources; shard++) {
            Described.Holding holding = requireNonNull(survey.of(shard)).holding();
            share += holding.bytes() / sheet.shards() + holding.idBytes();
        }
        for (int shard = 0; shard < shards.plan.span(); shard++) {
            Described described = requireNonNull(survey.of(shard));
            long bytes = !shards.plan.copies() || shard >= sheet.shards()
                    ? 0
                    : moves ? share : described.holding().bytes();
            while (!shards.begin(described.epoch(), bytes, shard < sources)) {
                pauseUntil(patience);
            }
        }
    }

    private TableCopy copy(Participants shards, List<SheetMigration> ofShards, boolean moves, boolean startsEmpty) {
        long now = clock.millis();
        TableCopy copy = new TableCopy(
                shards,
                ofShards.stream()
                        .map(each -> new Conversion(each, requireNonNull(losses.get(each.current())), now))
                        .toList(),
                moves,
                startsEmpty);
        copy.copyEntries(() -> !refusals().isEmpty());
        refuseLosses();
        return copy;
    }

    /** Moves the attachments while writes go on, and returns what is left to do once they wait. */
    private Runnable moveAttachments(Participants shards, Described inForce) {
        Attachments attachments = transports.attachments();
        if (attachments == null || inForce.sheet().isPersistent() == sheet.isPersistent()) {
            return () -> {};
        }
        if (!sheet.isPersistent()) {
            attachments.load(shards.entriesOfFirst(inForce.epoch()), shards::keepAlive);
            return () -> {}; // later writes put theirs in the heap themselves
        }
        Runnable store = () -> attachments.store(shards.entriesOfFirst(inForce.epoch()), shards::keepAlive);
        store.run();
        return store;
    }

    private void seal(Participants shards, @Nullable TableCopy copy, Runnable whileFenced) {
        if (sheet.isPersistent()) {
            transports.beginTrialOfDatabase(shards.plan.span(), shards::keepAlive);
        }
        catchUp(copy);
        Deadline drained = clock.deadlineIn(LONGEST_DRAIN);
        while (shards.advance(Phase.DRAINING) > 0 && !drained.hasPassed()) {
            clock.pause(PAUSE);
            catchUp(copy);
        }
        shards.advance(Phase.FENCED);
        if (copy != null) {
            copy.finish();
        }
        count(shards);
        whileFenced.run();
        shards.advance(Phase.SEALED);
    }

    private void catchUp(@Nullable TableCopy copy) {
        Deadline caughtUp = clock.deadlineIn(LONGEST_CATCHING_UP);
        while (copy != null && copy.catchUp() > FEW_CHANGES && !caughtUp.hasPassed()) {}
    }

    /** Counts what the threshold would remove, and refuses any loss that the sheet does not ask for. */
    private void count(Participants shards) {
        Map.Entry<Sheet, Losses> first = losses.entrySet().iterator().next();
        for (int shard = 0; sheet.threshold() != null && shard < sheet.shards(); shard++) {
            Response.Surplus surplus =
                    (Response.Surplus) shards.send(shard, new ChangeCommand.CountSurplus(shards.plan.version()));
            if (surplus.count() > 0) {
                first.getValue()
                        .addEvictions(surplus.count(), shards.plan.copies() ? sheet : first.getKey(), surplus.oldest());
            }
        }
        refuseLosses();
    }

    private List<String> refusals() {
        return losses.values().stream()
                .flatMap(each -> each.refusals().stream())
                .toList();
    }

    private void refuseLosses() {
        List<String> refusals = refusals();
        if (!refusals.isEmpty()) {
            throw new SheetException(refusals);
        }
    }

    private void giveUp(Described.Pending change) {
        boolean wasInterrupted = Thread.interrupted(); // an interrupted thread could not release the shards
        try {
            settlement.settle(change, Wish.GIVE_UP, false);
        } catch (StoreException e) {
            LOG.debug("A change of the sheet of {} is left for any server to end", sheet, e);
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
