package io.cacheport.server;

import io.cacheport.camel.Cache;
import io.cacheport.camel.SheetPreview;
import io.cacheport.server.access.Users;
import io.cacheport.server.jms.JmsPorts;
import io.cacheport.server.port.PortClient;
import io.cacheport.sheet.Sheet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts and stops a cache of a running server, with its heap and its queues. One call follows another. */
record ServedCaches(
        PortClient client,
        ServerOverhead overhead,
        JmsPorts jms,
        @Nullable Users users) {

    /** Finds out whether a cache could start, with all that the server adds to it. */
    SheetPreview preview(Sheet sheet) {
        return overhead.asIfAdmitted(sheet, () -> client.caches().preview(sheet));
    }

    /** What can fail comes before the cache starts. A sheet that is refused leaves no queues behind. */
    void start(Sheet sheet) {
        preview(sheet);
        overhead.admit(sheet);
        try {
            tellUsers(sheet.name());
            jms.declare(sheet);
            client.caches().putInForce(sheet);
        } catch (RuntimeException e) {
            overhead.release(sheet);
            tellUsers();
            throw e;
        }
        Cache cache = client.caches().cache(sheet.name());
        jms.serve(cache);
    }

    /** The cache goes first, as it may refuse. A message that is under way then fails once, and stays on its queue. */
    void stop(String name) {
        Sheet sheet = client.caches().cache(name).sheet();
        client.caches().removeCache(name);
        jms.leave(name);
        client.forget(name);
        overhead.release(sheet);
        tellUsers();
    }

    /** Has the users' roles checked against the running caches, and any that are about to start. */
    void tellUsers(String... starting) {
        if (users != null) {
            Stream<String> running =
                    client.caches().caches().stream().map(cache -> cache.sheet().name());
            users.setCaches(Stream.concat(running, Stream.of(starting)).toList());
        }
    }
}
