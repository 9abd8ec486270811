package io.cacheport.store.roster;

import io.cacheport.persist.ServerRow;
import io.cacheport.persist.ServerRows;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What one beat of a {@link DatabaseDecider} does to the rows of all servers. It depends on nothing but its fields, as a
 * transaction that was given up may still run later.
 *
 * @param self the server's row, should the database have none
 * @param present the seats of its side; none if it is joining or leaving
 * @param silent the last beat of each server that has made no other for longer than a lease
 * @param ended the seats of silent servers whose processes are known to have ended
 * @param stoppedAt this server's last beat if that told it to stop serving, or else 0
 * @param hasWaited whether a larger side has had its time to take the seats
 */
record Seating(
        ServerRow self,
        Set<String> present,
        Map<String, Long> silent,
        Set<String> ended,
        long stoppedAt,
        boolean hasWaited)
        implements ServerRows.Change {
    /** For this long, a server that went without a word may still come back with copies that no other has. */
    private static final Duration REMEMBERED = Duration.ofMinutes(1);

    @Override
    public boolean applyTo(Map<String, ServerRow> rows) {
        rows.putIfAbsent(self.seat(), self);
        boolean startsAnew = false;
        if (!present.isEmpty()) {
            rows.replaceAll((seat, row) -> isGone(row) ? row.seated(false).leased(false) : row);
            rows.values().removeIf(row -> isGone(row) && row.quiet().compareTo(REMEMBERED) > 0);
            startsAnew = takeSeats(rows);
        }
        rows.computeIfPresent(
                self.seat(),
                (seat, row) -> row.leased(row.isSeated() || (row.isLeased() && row.beat() != stoppedAt))
                        .at(self.beat()));
        return startsAnew;
    }

    private boolean isGone(ServerRow row) {
        return !present.contains(row.seat()) && Long.valueOf(row.beat()).equals(silent.get(row.seat()));
    }

    /** Seats this side if it may, and returns whether it begins a cluster that knows nothing of the last. */
    private boolean takeSeats(Map<String, ServerRow> rows) {
        var seated = rows.values().stream()
                .filter(ServerRow::isSeated)
                .map(ServerRow::seat)
                .toList();
        if (!seated.isEmpty() && !seated.contains(self.seat())) {
            return false;
        }
        boolean isNew =
                rows.values().stream().allMatch(row -> !row.hasServed() || (isGone(row) && ended.contains(row.seat())));
        boolean prevails =
                hasWaited || 2 * seated.stream().filter(present::contains).count() >= seated.size();
        rows.replaceAll((seat, row) -> row.seated(present.contains(seat) || (row.isSeated() && !prevails)));
        return isNew;
    }
}
