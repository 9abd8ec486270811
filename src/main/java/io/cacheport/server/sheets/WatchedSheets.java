package io.cacheport.server.sheets;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.SheetFiles;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The sheet files that a server was given, and those in its folders. A file is read when two looks in a row find it with
 * the same size, time and identity, through any links. That needs no events, so it works alike on every file system.
 * Unlike a source's CSV, a sheet shows by itself whether it is whole, so a writer that pauses only makes it faulty for
 * a while.
 *
 * <p>Not thread-safe.
 */
final class WatchedSheets {
    /** A table that is dropped into the folder by mistake must not be parsed. */
    private static final int MOST_BYTES = 1 << 20;

    private record FileState(
            long size, FileTime modified, @Nullable Object identity) {}

    private static final class Watch {
        @Nullable
        FileState seen;

        boolean isRead;

        @Nullable
        SheetFile file;
    }

    private final List<Path> folders;
    private final List<Path> loneFiles;
    private final Map<Path, Watch> watches = new LinkedHashMap<>();

    /** Where each cache's file was when it went. What comes back there is for that cache until it names another. */
    private final Map<String, Path> gone = new HashMap<>();

    /** Takes the paths, and what a start has found there. */
    WatchedSheets(List<Path> filesOrFolders, List<Sheet> found) {
        folders = filesOrFolders.stream().filter(Files::isDirectory).toList();
        loneFiles = filesOrFolders.stream()
                .filter(path -> !folders.contains(path))
                .map(Path::normalize)
                .toList();
        for (Sheet sheet : found) {
            Path path = Path.of(requireNonNull(sheet.location()));
            watchOf(path).file = new SheetFile(path, sheet.name(), null, sheet, "");
        }
    }

    private Watch watchOf(Path path) {
        return watches.computeIfAbsent(path, this::newWatch);
    }

    private Watch newWatch(Path path) {
        Watch watch = new Watch();
        gone.forEach((cache, place) -> {
            if (place.equals(path)) {
                watch.file = new SheetFile(path, cache, null, null, path + ": has yet to be read");
            }
        });
        return watch;
    }

    /** Forgets where the file of a cache that has stopped was. */
    void forget(String cache) {
        gone.remove(cache);
    }

    @Nullable
    Path firstFolder() {
        return folders.isEmpty() ? null : folders.get(0);
    }

    /** Returns the files that were there at the last look, each as it was when it was last read. */
    List<SheetFile> files() {
        return watches.values().stream()
                .map(watch -> watch.file)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Whether some of the {@link #files} were all, at the last look, as they had been read. */
    boolean areAtRest(List<SheetFile> files) {
        return files.stream().allMatch(file -> requireNonNull(watches.get(file.path())).isRead);
    }

    void look() {
        Set<Path> present = new HashSet<>();
        loneFiles.forEach(path -> look(path, present));
        for (Path folder : folders) {
            try {
                SheetFiles.inFolder(folder).forEach(path -> look(path, present));
            } catch (IOException e) {
                // A folder that is away, as a share may be, says nothing of its files.
                for (Path path : List.copyOf(watches.keySet())) {
                    if (folder.resolve(path.getFileName()).normalize().equals(path)) {
                        present.add(path);
                        unreadable(path, e);
                    }
                }
            }
        }
        for (SheetFile file : files()) {
            if (file.cache() != null && !present.contains(file.path())) {
                gone.put(file.cache(), file.path());
            }
        }
        watches.keySet().retainAll(present);
        files().forEach(file -> gone.remove(file.cache()));
    }

    /** Reads at once what has changed, as the next two looks would. */
    void catchUp() {
        look();
        look();
    }

    private void look(Path path, Set<Path> present) {
        if (!present.add(path)) {
            return;
        }
        try {
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            Watch watch = watchOf(path);
            if (!stampOf(attributes).equals(watch.seen)) {
                watch.seen = stampOf(attributes);
                watch.isRead = false;
            } else if (!watch.isRead) {
                read(path, attributes);
            }
        } catch (NoSuchFileException e) {
            present.remove(path);
        } catch (IOException e) {
            unreadable(path, e);
        }
    }

    private static FileState stampOf(BasicFileAttributes attributes) {
        return new FileState(attributes.size(), attributes.lastModifiedTime(), attributes.fileKey());
    }

    private void read(Path path, BasicFileAttributes attributes) throws IOException {
        Watch watch = watchOf(path);
        if (attributes.size() > MOST_BYTES) {
            faulty(path, path + ": a sheet must be under 1 MiB; keep other JSON out of the folder");
        } else if (attributes.isRegularFile()) { // a pipe can be read only once, by the start
            byte[] content = Files.readAllBytes(path);
            try {
                Sheet sheet = Sheet.read(content, path.toString());
                Sheet earlier = watch.file == null ? null : watch.file.sheet();
                // The earlier one is the running cache's, so keeping that takes no heap.
                watch.file = new SheetFile(
                        path, sheet.name(), ByteBuffer.wrap(content), sheet.equals(earlier) ? earlier : sheet, "");
            } catch (SheetException e) {
                faulty(path, String.join("\n", e.faults()));
            }
        }
        watch.isRead = true;
    }

    /** New rights leave a file's stamp as it was, so such a file is tried until it can be read. */
    private void unreadable(Path path, IOException e) {
        faulty(path, path + ": can't be read: " + e);
        watchOf(path).seen = null;
        watchOf(path).isRead = true;
    }

    private void faulty(Path path, String fault) {
        Watch watch = watchOf(path);
        watch.file = new SheetFile(path, watch.file == null ? null : watch.file.cache(), null, null, fault);
    }

    /** Notes what this server has just written. The next looks read it as they would any change. */
    void wrote(SheetFile file) {
        Watch watch = new Watch();
        watch.file = file;
        watches.put(file.path(), watch);
    }
}
