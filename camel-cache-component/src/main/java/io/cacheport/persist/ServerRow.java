package io.cacheport.persist;

import java.time.Duration;

/**
 * What the database knows of one run of a server that has joined through it.
 *
 * @param seat the name of this run
 * @param id what users call the server
 * @param address where it listens for the others
 * @param beat the number of its latest beat
 * @param isSeated whether it may serve
 * @param isLeased whether it may believe so
 * @param hasServed whether it has ever been seated, and so may hold copies of shards
 * @param quiet how long ago that beat was, by the database's clock
 */
public record ServerRow(
        String seat,
        String id,
        String address,
        long beat,
        boolean isSeated,
        boolean isLeased,
        boolean hasServed,
        Duration quiet) {
    /** Returns this row with or without a seat. */
    public ServerRow seated(boolean seated) {
        return new ServerRow(seat, id, address, beat, seated, isLeased, hasServed || seated, quiet);
    }

    /** Returns this row with or without a lease. */
    public ServerRow leased(boolean leased) {
        return new ServerRow(seat, id, address, beat, isSeated, leased, hasServed, quiet);
    }

    /** Returns this row after another beat. */
    public ServerRow at(long next) {
        return new ServerRow(seat, id, address, next, isSeated, isLeased, hasServed, Duration.ZERO);
    }
}
