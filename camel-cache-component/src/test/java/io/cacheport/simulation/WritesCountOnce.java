package io.cacheport.simulation;

import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Messages;
import io.cacheport.table.Request;
import io.cacheport.table.request.Intent;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * No answered write is lost or doubled. A sender adds 1 to an account again and again, through any server, so the
 * total must lie between the last that it was answered and the number of its writes.
 *
 * <p>A sender with request ids repeats a write until it is answered, so its bounds differ by one at most. One without
 * ids goes on to the next. Neither waits long for a server, so old attempts may still arrive.
 */
final class WritesCountOnce implements Check {
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final int WRITES_IN_A_RUSH = 30;

    final Sheet sheet;
    final String account;

    private final World world;
    private final Copies copies;
    private final boolean hasIds;
    private final Request addOne;

    /** The greatest total that had been answered at each time. */
    private final NavigableMap<Long, Long> answers = new TreeMap<>(Map.of(Long.MIN_VALUE, 0L));

    private final Map<Server, Long> answeredBy = new HashMap<>();
    private long answered;
    private long writes;
    private long attempt;
    private boolean isStopping;
    private int underWay;

    WritesCountOnce(World world, Sheet sheet, boolean hasIds) {
        this.world = world;
        this.sheet = sheet;
        this.copies = world.copiesOf(sheet);
        this.hasIds = hasIds;
        this.account = hasIds ? "with-ids" : "without-ids";
        this.addOne = Messages.request(sheet, Intent.INPUT, "{'account':'" + account + "','amount':1}");
    }

    long writes() {
        return writes;
    }

    long answeredAt(long time) {
        return answers.floorEntry(time).getValue();
    }

    long answeredBy(Server server) {
        return answeredBy.getOrDefault(server, 0L);
    }

    @Override
    public void start() {
        send();
    }

    private void send() {
        if (isStopping) {
            return;
        }
        long current = attempt;
        world.scheduler.after(PATIENCE, world.outside, () -> goOnFrom(current));
        Server server = world.anyServerWith(sheet);
        if (server != null) {
            long number = hasIds && answered < writes ? writes : ++writes;
            world.scheduler.start(server.member.machine, () -> {
                tryWrite(server, number);
                goOnFrom(current);
            });
        }
    }

    @Override
    public void onRush(Server server, Sheet rushed) {
        if (!hasIds && rushed.equals(sheet)) {
            for (int i = 0; i < WRITES_IN_A_RUSH; i++) {
                long number = ++writes;
                world.scheduler.start(server.member.machine, () -> tryWrite(server, number));
            }
        }
    }

    private void tryWrite(Server server, long number) {
        underWay++;
        try {
            Server.succeeds(() -> write(server, number));
        } finally {
            underWay--;
        }
    }

    private void goOnFrom(long ended) {
        if (ended == attempt) {
            attempt++;
            world.scheduler.after(
                    world.scheduler.between(0, world.scheduler.oneIn(2) ? 5 : 800), world.outside, this::send);
        }
    }

    private void write(Server server, long number) {
        long before = answered;
        RequestId id = hasIds ? new RequestId("write " + number, null) : null;
        long total = Copies.totalOf(
                server.table(sheet).apply(addOne, id).rows().get(0).entry());
        Check.that(
                hasIds ? total == number : total > before && total <= writes,
                "%s: write %d to %s, which had %d, was answered with %d",
                sheet.name(),
                number,
                account,
                before,
                total);
        answered = Math.max(answered, total);
        answers.put(world.scheduler.now(), answered);
        answeredBy.merge(server, total, Math::max);
    }

    @Override
    public void afterEvent() {
        Copies.Copy copy = copies.servingLatestTerm();
        if (copy != null) {
            long total = copy.totals().getOrDefault(account, 0L);
            Check.that(
                    total >= answered && total <= writes,
                    "%s: %s serves %d for %s, which was answered %d and has had %d writes",
                    sheet.name(),
                    copy.member().id,
                    total,
                    account,
                    answered,
                    writes);
        }
    }

    @Override
    public void afterHealing() {
        long before = answered;
        world.eventually("more writes to " + sheet.name(), () -> answered >= before + 3);
        isStopping = true;
        world.eventually("the last writes to " + sheet.name(), () -> underWay == 0);
    }
}
