package io.cacheport.simulation;

import io.cacheport.sheet.Sheet;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * One copy serves in each term. A copy whose term has been overtaken may answer lookups for three more seconds, as the
 * manual allows, and no longer.
 */
final class OneCopyServes implements Check {
    static final Duration OVERLAP = Duration.ofSeconds(3);

    private final World world;
    private final Copies copies;
    private final Sheet sheet;
    private final Map<Long, Member> owners = new HashMap<>();

    /** When each term was first seen to serve. */
    private final NavigableMap<Long, Long> openedAt = new TreeMap<>();

    OneCopyServes(World world, Sheet sheet) {
        this.world = world;
        this.sheet = sheet;
        this.copies = world.copiesOf(sheet);
    }

    @Override
    public void afterEvent() {
        long now = world.scheduler.now();
        for (Copies.Copy copy : copies.serving()) {
            long term = copy.position().term();
            Member owner = owners.computeIfAbsent(term, first -> copy.member());
            Check.that(
                    owner.equals(copy.member()),
                    "%s: both %s and %s serve term %d",
                    sheet.name(),
                    owner.id,
                    copy.member().id,
                    term);
            openedAt.putIfAbsent(term, now);
            Map.Entry<Long, Long> next = openedAt.higherEntry(term);
            Check.that(
                    next == null || now - next.getValue() <= OVERLAP.toNanos(),
                    "%s: %s serves term %d, over three seconds after a later one opened",
                    sheet.name(),
                    owner.id,
                    term);
        }
    }

    @Override
    public void afterHealing() {
        world.eventually(
                sheet.name() + " to serve, with a backup, in a whole cluster",
                () -> world.cluster.isWhole() && copies.isBackedUp());
    }
}
