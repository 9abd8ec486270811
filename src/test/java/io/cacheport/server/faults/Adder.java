package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.http.Web;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Adds one after another to an account of its own, in a table in memory and in a persistent one, and repeats each write
 * under its id until it is answered. Every answer must have the exact total, so none is lost and none counts twice.
 */
final class Adder implements AutoCloseable {
    private final String account = UUID.randomUUID().toString();
    private final List<String> caches;
    private final CompletableFuture<Void> work;
    private volatile Web server;
    private final AtomicLong total = new AtomicLong();
    private volatile boolean isClosed;

    Adder(Web server, String... caches) {
        this.server = server;
        this.caches = List.of(caches);
        this.work = CompletableFuture.runAsync(this::addUntilClosed, task -> {
            Thread thread = new Thread(task, "Adder");
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** Writes the sheet of a table of totals. */
    static String sheet(Rig rig, String name, boolean persist) throws IOException {
        return rig.file(name + ".json", """
                {"name": "%s", "persist": %s, "fields": [{"name": "account", "type": "string", "key": true},
                 {"name": "amount", "type": "int"},
                 {"name": "total", "type": "long", "compute": "COALESCE(_cacheValue, 0) + amount"}]}
                """.formatted(name, persist));
    }

    private void addUntilClosed() {
        while (!isClosed) {
            for (String cache : caches) {
                await().dontCatchUncaughtExceptions()
                        .pollInSameThread()
                        .pollInterval(Duration.ofMillis(50))
                        .forever()
                        .until(() -> isClosed || add(cache));
            }
            total.incrementAndGet();
        }
    }

    private boolean add(String cache) {
        HttpResponse<String> reply;
        try {
            reply = server.with("Idempotency-Key", account + total())
                    .post("/caches/" + cache + "/input", "{\"account\":\"" + account + "\",\"amount\":1}");
        } catch (RuntimeException serverIsDown) {
            return false;
        }
        if (reply.statusCode() == 503) {
            return false;
        }
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        assertThat(Web.json(reply).findValue("total").asLong()).as(cache).isEqualTo(total() + 1);
        return true;
    }

    /** Sends the next try, and all later ones, to another server. */
    Adder turnTo(Web other) {
        server = other;
        return this;
    }

    long total() {
        return total.get();
    }

    /** Waits for a few more answers, of which at least one is to a write that is sent from now on. */
    void awaitProgress() {
        long before = total();
        await("more writes").atMost(Rig.PATIENCE).until(() -> work.isDone() || total() >= before + 3);
        if (work.isDone()) {
            work.join();
        }
    }

    /** Throws if an answer was wrong. It does not wait for a write that is under way. */
    @Override
    public void close() {
        isClosed = true;
        if (work.isDone()) {
            work.join();
        }
    }
}
