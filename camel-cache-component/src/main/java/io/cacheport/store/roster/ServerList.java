package io.cacheport.store.roster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The servers of a cluster, as one of them knows them.
 *
 * @param size under a majority, the agreed size; under a database, how many it lets serve
 * @param servers those that count, and any others that are present or have lately been seen
 */
public record ServerList(int size, List<Server> servers) {
    /**
     * One server.
     *
     * @param id its {@code serverId}, or else its address
     * @param address where it listens for the others, if that is known
     * @param isPresent whether it is in touch with the server that was asked
     */
    public record Server(String id, @Nullable String address, boolean isPresent) {}
}
