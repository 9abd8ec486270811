package io.cacheport.simulation;

import io.cacheport.shard.Position;
import io.cacheport.sheet.Sheet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All copies that are ever at one position hold the same entries, and in the end the backup is where the owner is. */
final class CopiesAgree implements Check {
    private final World world;
    private final Copies copies;
    private final Sheet sheet;
    private final Map<Position, Map<String, Long>> seen = new HashMap<>();

    CopiesAgree(World world, Sheet sheet) {
        this.world = world;
        this.sheet = sheet;
        this.copies = world.copiesOf(sheet);
    }

    @Override
    public void afterEvent() {
        for (Copies.Copy copy : copies.all()) {
            Map<String, Long> totals = copy.totals();
            Map<String, Long> other = seen.put(copy.position(), totals);
            Check.that(
                    other == null || other.equals(totals),
                    "%s: at %s, %s has %s, but another copy had %s",
                    sheet.name(),
                    copy.position(),
                    copy.member().id,
                    totals,
                    other);
        }
    }

    @Override
    public void afterHealing() {
        world.eventually("the backup of " + sheet.name() + " to catch up", () -> {
            List<Copies.Copy> all = copies.all();
            return all.size() == 2 && all.get(0).position().equals(all.get(1).position());
        });
    }
}
