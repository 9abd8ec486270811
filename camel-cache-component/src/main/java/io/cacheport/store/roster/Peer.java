package io.cacheport.store.roster;

/**
 * A member that holds data, as a {@link Decider} knows it.
 *
 * @param seat what it is counted by: its id under a majority, and a name for this one run under a database
 * @param id what users call it
 * @param address where it listens for the others
 * @param isNamed whether its id will be the same after a restart
 */
public record Peer(String seat, String id, String address, boolean isNamed) {}
