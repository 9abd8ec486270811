package io.cacheport.store.clear;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Where the servers of a cluster leave their clear requests and their reports for each other. */
public interface ClearBoard extends AutoCloseable {
    /** Whether other servers can see the board. */
    boolean isShared();

    /** Returns a cache's last request, which is {@link ClearRequest#NONE} if it has had none. */
    ClearRequest lastRequest(String cache);

    /** Returns the last request of every cache that has had one, by its name. */
    Map<String, ClearRequest> lastRequests();

    /** Replaces a cache's last request if that is still as expected, and returns whether it was. */
    boolean replace(String cache, ClearRequest expected, ClearRequest next);

    /** Tells a listener of each new request. It may miss some. */
    void onRequest(Runnable listener);

    /**
     * Tells the servers that a cache's shared shards have been cleared, or that a report proposes a sheet for it. Nothing is
     * kept, and some may not hear.
     */
    void announce(String cache);

    /** Tells a listener the name of each cache that is announced. */
    void onAnnouncement(Consumer<String> listener);

    /** Posts this server's report, which lapses after some seconds unless it is posted again. */
    void post(ServerReport report);

    /** Returns the report of each live server. */
    List<ServerReport> reports();

    /** Withdraws this server's report and its listeners. */
    @Override
    void close();
}
