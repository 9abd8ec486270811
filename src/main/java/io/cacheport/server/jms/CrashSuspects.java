package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The requests that were under way when the server ran out of heap. One that takes a route past the heap would be
 * delivered again after each restart, and end the server each time; the broker counts no delivery that a halt cuts
 * short. So the suspects are written down as the server ends, and a request that has been a suspect twice becomes a
 * dead letter without another try.
 */
public final class CrashSuspects {
    private static final Logger LOG = LoggerFactory.getLogger(CrashSuspects.class);
    private static final int CRASHES = 2;
    private static final int MOST_REMEMBERED = 1000;

    private final Path file;
    private final Map<String, MessageIdentity> underWayByQueue = new ConcurrentHashMap<>();

    /** A name for each time that a request was under way in a crash. */
    private final List<String> earlier = new CopyOnWriteArrayList<>();

    /** Reads the suspects of earlier runs, if a folder has any. */
    public CrashSuspects(Path folder) throws IOException {
        file = folder.resolve("crash-suspects.txt");
        if (Files.exists(file)) {
            earlier.addAll(Files.readAllLines(file));
        }
    }

    /** Records a queue's current request until it has been settled, and returns whether the request may be tried. */
    boolean admit(String queue, MessageIdentity request) {
        underWayByQueue.put(queue, request);
        return earlier.isEmpty() || Collections.frequency(earlier, nameOf(request)) < CRASHES;
    }

    /** Notes that a queue's request waits for another try, and holds no heap meanwhile. */
    void postponed(String queue) {
        underWayByQueue.remove(queue);
    }

    /**
     * Records that a queue's request has been settled. If it is sent back later from the dead letters, it is tried
     * again.
     */
    void settled(String queue) {
        MessageIdentity request = underWayByQueue.remove(queue);
        if (request != null && !earlier.isEmpty()) {
            earlier.removeAll(List.of(nameOf(request)));
        }
    }

    /** Writes down the requests that are under way. */
    public void record() {
        List<String> names = Stream.concat(
                        underWayByQueue.values().stream().map(CrashSuspects::nameOf), earlier.stream())
                .limit(MOST_REMEMBERED)
                .toList();
        if (!underWayByQueue.isEmpty()) {
            LOG.error("Requests were under way on {}", underWayByQueue.keySet());
            try {
                Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
                Files.write(file, names);
            } catch (IOException e) {
                LOG.error("They can't be noted in {}: {}", file, e.toString());
            }
        }
    }

    /** The file keeps these names, so their text must not follow a renaming of the record. */
    static String nameOf(MessageIdentity request) {
        String text = "MessageIdentity[source=" + request.source() + ", id=" + request.id() + "]";
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }
}
