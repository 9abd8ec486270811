package io.cacheport.simulation;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Any server changes the ledger's sheet at any time, also while another is doing so: its shards, its key, an index, or only
 * a rule. No change may be refused, and in the end all servers have one sheet, and can change it. That no transfer is lost
 * or doubled on the way is for {@link TransfersStayWhole} to check.
 */
final class SheetsChangeWhole implements Check {
    private final World world;
    private final Scheduler scheduler;
    private final Sheet first;
    private final Set<Sheet> offered = new HashSet<>();
    private boolean isStopping;

    SheetsChangeWhole(World world, Sheet first) {
        this.world = world;
        this.scheduler = world.scheduler;
        this.first = first;
        offered.add(first);
    }

    @Override
    public void start() {
        scheduler.after(scheduler.between(1000, 6000), world.outside, () -> {
            if (!isStopping) {
                change(() -> {});
                start();
            }
        });
    }

    /** Each has a threshold of its own, so that none is the first sheet, which a server that starts must take for replaced. */
    private Sheet next() {
        SheetBuilder sheet = TransfersStayWhole.sheet(
                        world.isPersistent, scheduler.oneIn(3), scheduler.oneIn(3), scheduler.oneIn(2))
                .shards(scheduler.random.nextInt(1, TransfersStayWhole.SHARD_NAMES.size() + 1))
                .threshold(1_000_000 + offered.size());
        offered.add(sheet.build());
        return sheet.build();
    }

    private void change(Runnable ifMade) {
        Server server = world.anyServerWith(first);
        if (server != null) {
            Sheet next = next();
            scheduler.start(server.member.machine, () -> {
                world.trace.add(server.member.id + " offers " + next.shards() + " shards");
                if (Server.succeeds(() -> server.cacheTable(first).change(next, false))) {
                    world.trace.add(server.member.id + " has changed the sheet");
                    ifMade.run();
                }
            });
        }
    }

    @Override
    public void afterHealing() {
        isStopping = true;
        scheduler.sleep(Duration.ofSeconds(90)); // changes may be waiting for their turn
        checkOneSheet();
        boolean[] isMade = {false};
        change(() -> isMade[0] = true);
        world.eventually("another change of sheet", () -> isMade[0]);
        scheduler.sleep(Duration.ofSeconds(10));
        checkOneSheet();
    }

    private void checkOneSheet() {
        Set<Sheet> inForce = new HashSet<>();
        world.servers().forEach(server -> inForce.add(server.table(first).sheet()));
        Check.that(
                inForce.size() == 1 && offered.containsAll(inForce),
                "the servers have the sheets %s",
                inForce.stream().map(Sheet::toJson).toList());
    }
}
