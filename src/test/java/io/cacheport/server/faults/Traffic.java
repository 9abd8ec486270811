package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Senders that keep one counter in each cache of a cluster, at any of its servers, and a {@link History} of each. */
final class Traffic implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Duration PACE = Duration.ofMillis(150);

    /** A test has many caches so that each pair of servers holds some shard, and not for the load. */
    private static final int MOST_CACHES_AT_FULL_PACE = 12;

    private static final Duration LONGEST_RUN = Duration.ofMinutes(10);

    /** A writer soon tries another server, while its first request may still be applied. */
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(6);

    /** A lookup waits at a frozen server until that wakes. */
    private static final Duration LOOKUP_TIMEOUT = Duration.ofMinutes(1);

    private static final int READERS_A_SERVER = 2;

    final Map<String, History> histories = new TreeMap<>();
    private final FaultyCluster cluster;
    private final String key;
    private final long deadline = System.nanoTime() + LONGEST_RUN.toNanos();
    private final CountDownLatch stop = new CountDownLatch(1);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> senders = new ArrayList<>();
    private volatile int[] writtenAt;

    Traffic(FaultyCluster cluster, String key, Random seeds) {
        this.cluster = cluster;
        this.key = key;
        writeAtAll();
        cluster.caches.keySet().forEach(cache -> histories.put(cache, new History()));
        Duration writePace = PACE.multipliedBy(Math.max(histories.size(), MOST_CACHES_AT_FULL_PACE))
                .dividedBy(MOST_CACHES_AT_FULL_PACE);
        for (String cache : histories.keySet()) {
            Random random = new Random(seeds.nextLong());
            repeat(writePace, () -> write(cache, random));
        }
        List<String> caches = List.copyOf(histories.keySet());
        for (int reader = 0; reader < cluster.size() * READERS_A_SERVER; reader++) {
            int server = reader % cluster.size();
            Random random = new Random(seeds.nextLong());
            repeat(PACE, () -> lookUp(caches.get(random.nextInt(caches.size())), server));
        }
    }

    /** Sends the next writes to these servers alone, so that none waits out its timeout at a frozen one. */
    void writeAt(int... servers) {
        writtenAt = servers;
    }

    void writeAtAll() {
        writeAt(IntStream.range(0, cluster.size()).toArray());
    }

    private interface Sending {
        void once() throws InterruptedException;
    }

    private void repeat(Duration pace, Sending sending) {
        senders.add(threads.submit(() -> {
            do {
                sending.once();
            } while (!stop.await(pace.toMillis(), TimeUnit.MILLISECONDS) && System.nanoTime() < deadline);
            return null;
        }));
    }

    private void write(String cache, Random random) throws InterruptedException {
        History history = histories.get(cache);
        Tally tally = cluster.caches.get(cache);
        long number = history.writes() + 1;
        long sent = System.nanoTime();
        while (System.nanoTime() < deadline) {
            int[] servers = writtenAt;
            URI uri = cluster.uri(servers[random.nextInt(servers.length)], cache);
            String reply = ask(
                    tally.write(uri, key, number)
                            .header("Idempotency-Key", key + "/" + number)
                            .timeout(WRITE_TIMEOUT),
                    history);
            if (reply != null) {
                history.wrote(sent, System.nanoTime(), tally.answered(reply, number));
                return;
            }
            Rig.letPass(PACE);
        }
        throw new AssertionError("Write " + number + " to " + cache + " was never acknowledged");
    }

    private void lookUp(String cache, int server) throws InterruptedException {
        long began = System.nanoTime();
        Long found = find(cluster, server, cache, key, histories.get(cache));
        if (found != null) {
            histories.get(cache).found(began, System.nanoTime(), found);
        }
    }

    /** Sends a server a lookup for each cache, and does not wait. */
    List<Future<?>> lookUpAllAt(int server) {
        return histories.keySet().stream()
                .<Future<?>>map(cache -> threads.submit(() -> {
                    lookUp(cache, server);
                    return null;
                }))
                .toList();
    }

    /** Returns a counter, or null if the server can't say. */
    static Long find(FaultyCluster cluster, int server, String cache, String key, History history)
            throws InterruptedException {
        Tally tally = cluster.caches.get(cache);
        String reply = ask(tally.lookUp(cluster.uri(server, cache), key).timeout(LOOKUP_TIMEOUT), history);
        return reply == null ? null : tally.valueIn(reply);
    }

    /** Returns the reply, which for a document that is not there has no counter; or null if there is none. */
    private static String ask(HttpRequest.Builder request, History history) throws InterruptedException {
        try {
            HttpResponse<String> response = HTTP.send(request.build(), BodyHandlers.ofString());
            if (response.statusCode() == 200 || response.statusCode() == 404) {
                return response.body();
            }
            if (response.statusCode() != 503) {
                history.surprised(response.statusCode() + " " + response.body());
            }
            return null;
        } catch (IOException away) {
            return null;
        }
    }

    /** Waits until each cache has acknowledged a write that was sent after now. */
    void awaitProgress() {
        Set<String> caches = histories.keySet();
        Map<String, Long> before = caches.stream()
                .collect(Collectors.toMap(
                        cache -> cache, cache -> histories.get(cache).writes()));
        await().atMost(Rig.PATIENCE)
                .untilAsserted(() -> assertThat(caches)
                        .as("caches that take writes")
                        .allMatch(cache -> histories.get(cache).writes() > before.get(cache) + 1));
    }

    /**
     * Does as {@link #awaitProgress} while a server is silent. Writes still go to it for a time-out's length. After that
     * they avoid it, as the unluckiest writer would pick it five times in a row.
     */
    void awaitProgressWithout(int silent) {
        Rig.letPass(WRITE_TIMEOUT);
        writeAt(IntStream.range(0, cluster.size())
                .filter(server -> server != silent)
                .toArray());
        awaitProgress();
        writeAtAll();
    }

    /** Lets the requests under way end. */
    void finish() throws Exception {
        stop.countDown();
        for (Future<?> sender : senders) {
            sender.get();
        }
    }

    @Override
    public void close() {
        stop.countDown();
        threads.shutdownNow();
    }
}
