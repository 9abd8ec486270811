package io.cacheport.server;

import io.cacheport.camel.Cache;
import io.cacheport.camel.SheetPreview;
import io.cacheport.server.access.Users;
import io.cacheport.server.jms.JmsPorts;
import io.cacheport.server.port.PortClient;
import io.cacheport.sheet.Sheet;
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
            jms.declare(sheet);
            client.caches().putInForce(sheet);
        } catch (RuntimeException e) {
            overhead.release(sheet);
            throw e;
        }
        tellUsers();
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

    /** Has the users' roles checked against the running caches. */
    void tellUsers() {
        if (users != null) {
            users.setCaches(client.caches().caches().stream()
                    .map(cache -> cache.sheet().name())
                    .toList());
        }
    }
}
