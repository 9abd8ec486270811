package io.cacheport.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Messages;
import io.cacheport.table.Request;
import io.cacheport.table.request.Intent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A lookup, at the owner or in a replica, has every write that its own server has answered, and every other that is
 * three seconds old. In the end, every server answers what the owner has.
 */
final class LookupsAreFresh implements Check {
    private final World world;
    private final WritesCountOnce sender;
    private final Sheet sheet;
    private final Request lookup;

    LookupsAreFresh(World world, WritesCountOnce sender) {
        this.world = world;
        this.sender = sender;
        this.sheet = sender.sheet;
        this.lookup = Messages.request(sheet, Intent.LOOKUP, "{'account':'" + sender.account + "'}");
    }

    @Override
    public void onOpen(Server server, Sheet opened) {
        if (opened.equals(sheet)) {
            server.tasks.every(world.scheduler.between(400, 900), () -> lookUp(server));
        }
    }

    private long lookUp(Server server) {
        long least = Math.max(
                sender.answeredBy(server), sender.answeredAt(world.scheduler.now() - OneCopyServes.OVERLAP.toNanos()));
        long total = Copies.totalOf(
                server.table(sheet).apply(lookup, null).rows().get(0).entry());
        Check.that(
                total >= least && total <= sender.writes(),
                "%s: a lookup on %s has found %d, and not %d to %d",
                sheet.name(),
                server.member.id,
                total,
                least,
                sender.writes());
        return total;
    }

    @Override
    public void afterHealing() {
        world.scheduler.sleep(Duration.ofSeconds(1));
        List<Long> found = new ArrayList<>();
        for (Server server : world.servers()) {
            world.scheduler.start(server.member.machine, () -> found.add(lookUp(server)));
        }
        world.eventually("lookups in " + sheet.name(), () -> found.size() == world.size);
        assertThat(found)
                .as("what each server finds in %s", sheet.name())
                .containsOnly(sender.answeredAt(Long.MAX_VALUE));
    }
}
