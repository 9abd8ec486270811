package io.cacheport.simulation;

import io.cacheport.engine.FeedDispatcher;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The routes on {@code changes}, one on each server, get every change in order. A row may come again, but always under
 * the same number. None is given out that a failover could undo: two members have had it by then, and no later term
 * lacks it.
 */
final class FeedsMissNothing implements Check, FeedDispatcher.Routes {
    private final World world;
    private final Copies copies;
    private final Sheet sheet;
    private final List<Entry> delivered = new ArrayList<>();
    private final Map<String, Long> totals = new TreeMap<>();

    /** The greatest total of each account that a member's copy has ever had. */
    private final Map<Member, Map<String, Long>> reached = new HashMap<>();

    /** The greatest totals that a lone survivor has served. It has no backup to wait for. */
    private final Map<String, Long> reachedAlone = new HashMap<>();

    FeedsMissNothing(World world, Sheet sheet) {
        this.world = world;
        this.sheet = sheet;
        this.copies = world.copiesOf(sheet);
    }

    @Override
    public void onOpen(Server server, Sheet opened) {
        if (opened.equals(sheet)) {
            new FeedDispatcher(sheet, server.table(sheet), FeedKind.CHANGES, this, server.tasks).nudge();
        }
    }

    @Override
    public FeedDispatcher.Readiness readiness() {
        return FeedDispatcher.Readiness.READY;
    }

    @Override
    public boolean take(Sheet inForce, int shard, List<ChangeRow> rows) {
        rows.forEach(this::take);
        world.scheduler.sleep(world.scheduler.between(0, world.scheduler.oneIn(30) ? 5000 : 50));
        return true;
    }

    private void take(ChangeRow row) {
        String shown = Messages.show(sheet, row.entry());
        if (row.sequence() <= delivered.size()) {
            Check.that(
                    row.entry().equals(delivered.get((int) row.sequence() - 1)),
                    "%s: change %d has come again as another, %s",
                    sheet.name(),
                    row.sequence(),
                    shown);
            return;
        }
        delivered.add(row.entry());
        long total = totals.merge(row.entry().text(0), 1L, Long::sum);
        Check.that(
                row.sequence() == delivered.size() && Copies.totalOf(row.entry()) == total,
                "%s: change %d is %s, where change %d with a total of %d was due",
                sheet.name(),
                row.sequence(),
                shown,
                delivered.size(),
                total);
        String account = row.entry().text(0);
        Check.that(
                reached.values().stream()
                                        .filter(had -> had.getOrDefault(account, 0L) >= total)
                                        .count()
                                > 1
                        || total <= reachedAlone.getOrDefault(account, 0L),
                "%s: change %d, %s, is given out before a backup has it",
                sheet.name(),
                row.sequence(),
                shown);
    }

    @Override
    public void afterEvent() {
        for (Copies.Copy copy : copies.all()) {
            Map<String, Long> had = reached.computeIfAbsent(copy.member(), member -> new HashMap<>());
            copy.totals().forEach((account, total) -> had.merge(account, total, Math::max));
            if (world.joining == Joining.DATABASE
                    && copy.member().known.ids().size() == 1
                    && copies.serving().contains(copy)) {
                copy.totals().forEach((account, total) -> reachedAlone.merge(account, total, Math::max));
            }
        }
        Copies.Copy serving = copies.servingLatestTerm();
        if (serving != null) {
            totals.forEach((account, total) -> Check.that(
                    serving.totals().getOrDefault(account, 0L) >= total,
                    "%s: the feed has given out a total of %d for %s, which %s lacks",
                    sheet.name(),
                    total,
                    account,
                    serving.member().id));
        }
    }

    @Override
    public void afterHealing() {
        world.eventually("the feed of " + sheet.name() + " to give every change", () -> {
            Copies.Copy copy = copies.servingLatestTerm();
            return copy != null && totals.equals(copy.totals());
        });
    }
}
