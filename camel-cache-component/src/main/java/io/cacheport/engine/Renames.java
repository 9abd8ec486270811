package io.cacheport.engine;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows which files were renamed into place. Linux reports a rename as a creation, and reports every write. So a file
 * that has content, and whose last event is its creation, got that content under another name.
 *
 * <p>No other sign is proof. The times of a file and its folder can be the same either way. Java polls folders on
 * macOS, and Windows may report a write late. A change by another machine has no event at all.
 *
 * <p>All sources share one instance, as Linux gives a user only 128 watch services by default.
 */
public final class Renames implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Renames.class);
    private static final boolean REPORTS_EVERY_WRITE = "Linux".equals(System.getProperty("os.name"));

    /**
     * The real location of a path, with links resolved. The identity tells a folder from one that has taken its place.
     */
    private record Target(Path folder, @Nullable Object folderIdentity, Path name) {
        static Target of(Path path) throws IOException {
            Path file = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
            Path folder = requireNonNullElse(file.getParent(), file).toRealPath();
            Object identity =
                    Files.readAttributes(folder, BasicFileAttributes.class).fileKey();
            return new Target(folder, identity, requireNonNullElse(file.getFileName(), file));
        }
    }

    private static final class Watch {
        final Target target;
        final WatchKey key;
        OptionalLong rename = OptionalLong.empty();

        Watch(Target target, WatchKey key) {
            this.target = target;
            this.key = key;
        }
    }

    @GuardedBy("this")
    private final Map<Path, Watch> watches = new HashMap<>();

    @GuardedBy("this")
    private @Nullable WatchService service;

    @GuardedBy("this")
    private long count;

    @GuardedBy("this")
    private boolean isClosed;

    /** Opens no watch service until it is asked about a file. */
    public Renames() {}

    /**
     * If the last event of a file is known to be a rename, returns a number that identifies the rename. Only events
     * since the first call for that file are known.
     */
    OptionalLong last(Path path) {
        try {
            // The file system is asked outside the lock, as one that hangs must not hold up the other sources.
            return REPORTS_EVERY_WRITE ? last(path, Target.of(path)) : OptionalLong.empty();
        } catch (IOException e) {
            LOG.debug("The folder of {} can't be watched, so the file counts as written in place", path, e);
            return OptionalLong.empty();
        }
    }

    private synchronized OptionalLong last(Path path, Target target) throws IOException {
        if (isClosed) {
            return OptionalLong.empty();
        }
        if (service == null) {
            service = FileSystems.getDefault().newWatchService();
        }
        // Drain the events first, so that a new watch is given none that happened before it.
        for (WatchKey key = service.poll(); key != null; key = service.poll()) {
            for (WatchEvent<?> event : key.pollEvents()) {
                note(key, event);
            }
            key.reset();
        }
        Watch watch = watches.get(path);
        if (watch == null || !watch.key.isValid() || !watch.target.equals(target)) {
            watch = new Watch(target, target.folder.register(service, ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE));
            Watch old = watches.put(path, watch);
            if (old != null && watches.values().stream().noneMatch(other -> other.key.equals(old.key))) {
                old.key.cancel();
            }
        }
        return watch.rename;
    }

    @GuardedBy("this")
    private void note(WatchKey key, WatchEvent<?> event) {
        for (Watch watch : watches.values()) {
            if (watch.key.equals(key) && (event.kind().equals(OVERFLOW) || watch.target.name.equals(event.context()))) {
                watch.rename = event.kind().equals(ENTRY_CREATE) ? OptionalLong.of(++count) : OptionalLong.empty();
            }
        }
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException e) {
            LOG.debug("The watch on the folders of sources did not close", e);
        }
    }
}
