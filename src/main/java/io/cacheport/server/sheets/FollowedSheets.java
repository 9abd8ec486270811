package io.cacheport.server.sheets;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.SheetPreview;
import io.cacheport.server.broker.BrokerException;
import io.cacheport.server.files.AtomicFiles;
import io.cacheport.server.port.PortClient;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.value.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the caches in step with the sheet files.
 *
 * <p>A cache goes by the name in its sheet, not by a file's. It changes when the one file that names it has another
 * text, and it stops when no file has named it for five looks. So a file may be renamed, or be away for a moment. What
 * is faulty or refused changes nothing, and is not tried again until the file is saved again. What failed because the
 * store or the broker was away, and a stop that would lose entries, is tried again at each look.
 *
 * <p>The file is the write-ahead log of a {@link #put}: the change is rehearsed, the file is written, and then the sheet
 * is put in force. After a kill between the last two, the next start finishes the change. If the change is refused after
 * all, the old text is written back.
 */
public final class FollowedSheets {
    private static final Logger LOG = LoggerFactory.getLogger(FollowedSheets.class);
    private static final int LOOKS_UNTIL_GONE = 5;

    /** A name that a file gives, or whose cache a file has started. */
    private static final class Followed {
        boolean isRunning;
        int looksWithoutFile;

        /** The file that was last put in force. It is null too if the store has left the outcome of a change open. */
        @Nullable
        SheetFile taken;

        @Nullable
        SheetFile refused;
    }

    private final CacheComponent caches;
    private final Function<Sheet, SheetPreview> previewer;
    private final Consumer<Sheet> starter;
    private final Consumer<String> stopper;
    private final Map<String, SheetStatus> statuses = new ConcurrentHashMap<>();

    @GuardedBy("this")
    private final WatchedSheets watched;

    @GuardedBy("this")
    private final Map<String, Followed> byName = new HashMap<>();

    /** The faults, as last logged, of the files that have never named a cache. */
    @GuardedBy("this")
    private Set<String> strayFaults = Set.of();

    /**
     * Begins where a start has left off.
     *
     * @param started the sheets that the start has read from those paths
     * @param previewer finds out whether a new cache could start
     * @param starter starts a new cache with its ports, or throws and changes nothing
     * @param stopper stops one in the same way
     */
    public FollowedSheets(
            CacheComponent caches,
            List<Path> filesOrFolders,
            List<Sheet> started,
            Function<Sheet, SheetPreview> previewer,
            Consumer<Sheet> starter,
            Consumer<String> stopper) {
        this.caches = caches;
        this.previewer = previewer;
        this.starter = starter;
        this.stopper = stopper;
        this.watched = new WatchedSheets(filesOrFolders, started);
        for (SheetFile file : watched.files()) {
            Followed followed = new Followed();
            followed.isRunning = true;
            followed.taken = file;
            byName.put(requireNonNull(file.cache()), followed);
        }
    }

    /** Returns how a cache stood to its file at the last look. Never blocks. */
    public SheetStatus status(String cache) {
        return statuses.getOrDefault(cache, SheetStatus.IN_STEP);
    }

    /** Looks at the files, and acts on what has changed. */
    public synchronized void look() {
        watched.look();
        Map<String, List<SheetFile>> files = new HashMap<>();
        Set<String> strays = new HashSet<>();
        for (SheetFile file : watched.files()) {
            if (file.cache() != null) {
                files.computeIfAbsent(file.cache(), name -> new ArrayList<>(1)).add(file);
                byName.computeIfAbsent(file.cache(), name -> new Followed());
            } else if (strays.add(file.fault()) && !strayFaults.contains(file.fault())) {
                LOG.warn("A new sheet starts no cache: {}", file.fault());
            }
        }
        strayFaults = strays;
        for (String name : List.copyOf(byName.keySet())) {
            Followed followed = requireNonNull(byName.get(name));
            List<SheetFile> own = files.get(name);
            followed.looksWithoutFile = own == null ? Math.min(followed.looksWithoutFile + 1, LOOKS_UNTIL_GONE) : 0;
            if (followed.looksWithoutFile == LOOKS_UNTIL_GONE) {
                note(name, stop(name, followed));
            } else if (own != null && watched.areAtRest(own)) {
                note(name, follow(name, followed, own));
            }
        }
    }

    @GuardedBy("this")
    private SheetStatus stop(String name, Followed followed) {
        try {
            if (followed.isRunning) {
                stopper.accept(name);
                LOG.info("{} has stopped, as no file has its sheet", name);
            }
            byName.remove(name);
            watched.forget(name);
            return SheetStatus.IN_STEP;
        } catch (RuntimeException e) {
            return SheetStatus.withoutFile(name, reason(e));
        }
    }

    @SuppressWarnings("ReferenceEquality") // a file that is saved again is tried again, also with the same text
    private SheetStatus follow(String name, Followed followed, List<SheetFile> own) {
        SheetFile file = own.get(0);
        if (own.size() > 1) {
            return SheetStatus.refused(clash(name, own));
        }
        if (file.sheet() == null) {
            return SheetStatus.faulty(file.fault());
        }
        if (file == followed.refused) {
            return status(name);
        }
        if (followed.taken == null || !file.repeats(followed.taken)) {
            try {
                putInForce(followed, file);
            } catch (SheetException e) {
                followed.refused = file;
                return SheetStatus.refused(reason(e));
            } catch (RuntimeException e) {
                return SheetStatus.waiting(reason(e));
            }
        }
        followed.taken = file;
        return caches.cache(name).sheet().equals(file.sheet()) ? SheetStatus.IN_STEP : SheetStatus.REPLACED;
    }

    private static String clash(String name, List<SheetFile> files) {
        return files.get(1).path() + ": the name " + Words.quote(name) + " is also in "
                + files.get(0).path() + "; keep one of them";
    }

    /** Throws a {@link SheetException} if nothing has changed, and anything else if it is worth another try. */
    private void putInForce(Followed followed, SheetFile file) {
        Sheet sheet = requireNonNull(file.sheet());
        try {
            if (followed.isRunning) {
                caches.putInForce(sheet);
            } else {
                checkIsNew(sheet.name());
                starter.accept(sheet);
            }
        } catch (RuntimeException e) {
            if (PortClient.isOutage(e) || e instanceof BrokerException) {
                followed.taken = null;
                throw e;
            }
            throw e instanceof SheetException refused ? refused : refusal(reason(e));
        }
        followed.isRunning = true;
        followed.taken = file;
        LOG.info("The sheet in {} is in force", file.path());
    }

    private void checkIsNew(String name) {
        if (caches.caches().stream().anyMatch(cache -> cache.sheet().name().equals(name))) {
            throw refusal(name + " has its sheet from a route, not from a file that the server follows;"
                    + " change it there and restart, or use another name");
        }
    }

    private void note(String name, SheetStatus status) {
        if (status.equals(status(name))) {
            return;
        }
        if (status.differsFromFile()) {
            statuses.put(name, status);
            LOG.warn(
                    "{} does not run with its file's sheet: {}",
                    name,
                    Objects.requireNonNullElse(status.detail(), "the cluster has another in force"));
        } else {
            statuses.remove(name);
        }
    }

    /**
     * Writes a sheet's file and puts the sheet in force, or only rehearses that.
     *
     * @param text gives the sheet's text, or refuses it, given the sheet in force if there is one
     * @return what changes, in sentences
     * @throws SheetException if it is refused; nothing has changed then
     * @throws RuntimeException if the store or the broker is away; if the file has been written, it is tried again
     */
    public synchronized List<String> put(String name, boolean isDryRun, Function<@Nullable Sheet, byte[]> text) {
        Followed followed = byName.getOrDefault(name, new Followed());
        if (!followed.isRunning) {
            checkIsNew(name);
        }
        byte[] content = text.apply(followed.isRunning ? caches.cache(name).sheet() : null);
        watched.catchUp(); // or a file that has just been made or renamed would get a twin
        Path path = pathFor(name);
        Sheet sheet = Sheet.read(content, path.toString());
        List<String> changes =
                new ArrayList<>((followed.isRunning ? caches.preview(sheet) : previewer.apply(sheet)).changes());
        try {
            if ((Files.exists(path) && !Files.isRegularFile(path))
                    || !Files.isWritable(AtomicFiles.target(path).resolveSibling(""))) {
                throw refusal(path + " can't be written; change the sheet where that file comes from");
            }
            SheetComments.loss(path, content).ifPresent(changes::add);
            if (!isDryRun) {
                writeAndPutInForce(followed, new SheetFile(path, name, ByteBuffer.wrap(content), sheet, ""), content);
            }
        } catch (IOException e) {
            throw refusal(path + " can't be written: " + e);
        }
        return changes;
    }

    @GuardedBy("this")
    private void writeAndPutInForce(Followed followed, SheetFile file, byte[] content) throws IOException {
        String name = requireNonNull(file.cache());
        byte[] before = Files.exists(file.path()) ? Files.readAllBytes(file.path()) : null;
        write(file.path(), content);
        SheetStatus status = SheetStatus.IN_STEP;
        RuntimeException outage = null;
        try {
            putInForce(followed, file);
        } catch (SheetException e) {
            if (before == null) {
                Files.delete(file.path());
            } else {
                write(file.path(), before);
            }
            throw e;
        } catch (RuntimeException e) {
            status = SheetStatus.waiting(reason(e));
            outage = e;
        }
        watched.wrote(file);
        byName.put(name, followed);
        note(name, status);
        if (outage != null) {
            throw outage;
        }
    }

    private static void write(Path path, byte[] content) throws IOException {
        Path file = AtomicFiles.target(path);
        Path draft = file.resolveSibling("." + UUID.randomUUID() + ".part");
        AtomicFiles.replace(file, draft, new ByteArrayInputStream(content));
    }

    /** A sheet's name has only letters, digits, hyphens and underscores, so it makes a plain file name. */
    @GuardedBy("this")
    private Path pathFor(String name) {
        List<SheetFile> own = watched.files().stream()
                .filter(file -> name.equals(file.cache()))
                .toList();
        if (own.size() > 1) {
            throw refusal(clash(name, own));
        }
        if (own.size() == 1) {
            return own.get(0).path();
        }
        Path folder = watched.firstFolder();
        if (folder == null) {
            throw refusal(name + " has no file, and the server has no folder to put one in; give serve a folder");
        }
        Path path = folder.resolve(name + ".json").normalize();
        if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            throw refusal(path + " is there already, and is not the sheet of " + name + "; rename that file");
        }
        return path;
    }

    private static SheetException refusal(String reason) {
        return new SheetException(List.of(reason));
    }

    private static String reason(RuntimeException e) {
        return Objects.requireNonNullElse(e.getMessage(), e.toString());
    }
}
