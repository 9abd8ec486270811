package io.cacheport.server.routes;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cacheport.value.Sha256;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * A file of JSON Lines that is always a whole export, the last or the one before. Camel's file component can't keep one:
 * it deletes the old file before it renames the new, and syncs neither.
 */
public final class SnapshotFile {
    private static final int BATCH_CHARACTERS = 256 << 10;

    private final Path file;

    /** Takes the file's path. Neither it nor its folder need exist. */
    public SnapshotFile(String path) {
        this.file = Path.of(path).toAbsolutePath();
    }

    /** Whether an export has no entry. */
    public boolean isEmpty(InputStream export) throws IOException {
        return export.read() < 0;
    }

    /** Puts an export in the file's place, in one step, once all of it is on the disk. */
    public void replace(InputStream export) throws IOException {
        write(export, nextTime(), () -> {});
    }

    /**
     * The snapshot's time is kept as the file's own, so that the two are replaced together.
     *
     * @param check runs when the export has been read, and throws to leave the file as it is
     */
    synchronized void write(InputStream export, long time, Runnable check) throws IOException {
        Path folder = file.resolveSibling("");
        Path part = file.resolveSibling(file.getFileName() + ".part");
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        // Servers that share a folder take turns.
        try (FileChannel turn = FileChannel.open(file.resolveSibling(file.getFileName() + ".lock"), CREATE, WRITE)) {
            turn.lock();
            try {
                try (FileChannel out = FileChannel.open(part, CREATE, WRITE, TRUNCATE_EXISTING)) {
                    export.transferTo(Channels.newOutputStream(out));
                    Files.setLastModifiedTime(part, FileTime.fromMillis(time));
                    out.force(true);
                }
                check.run();
                Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(part);
            }
        }
        // The new name is the folder's to remember. Windows can't open a folder, and needs no telling.
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel names = FileChannel.open(folder, READ)) {
                names.force(true);
            }
        }
    }

    /** Returns the file's lines in order, a message's worth at a time, and none if there is no file yet. */
    public Iterator<String> batches() throws IOException {
        return open();
    }

    Batches open() throws IOException {
        return new Batches(
                Files.notExists(file) ? new BufferedReader(Reader.nullReader()) : Files.newBufferedReader(file));
    }

    /** Returns when the snapshot was taken, or 0 if there is none. */
    long time() throws IOException {
        return Files.notExists(file) ? 0 : Files.getLastModifiedTime(file).toMillis();
    }

    long nextTime() throws IOException {
        return Math.max(System.currentTimeMillis(), time() + 1);
    }

    /** Returns a digest of the content. No file is as good as an empty one. */
    String digest() throws IOException {
        return Sha256.of(Files.notExists(file) ? InputStream.nullInputStream() : Files.newInputStream(file));
    }

    /** Copies the file to a name that no later snapshot takes, and returns that. */
    Path keepCopy() throws IOException {
        Path copy = file.resolveSibling(file.getFileName() + "." + time());
        return Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
    }

    @Override
    public String toString() {
        return file.toString();
    }

    /** Camel closes it when its split ends, and then asks once more whether it has a next. */
    final class Batches implements Iterator<String>, Closeable {
        private final BufferedReader lines;
        private final StringBuilder batch = new StringBuilder();
        private boolean closed;

        Batches(BufferedReader lines) {
            this.lines = lines;
        }

        @Override
        public boolean hasNext() {
            try {
                String line;
                while (!closed && batch.length() < BATCH_CHARACTERS && (line = lines.readLine()) != null) {
                    batch.append(line.isBlank() ? "" : line + "\n");
                }
                return !batch.isEmpty();
            } catch (IOException e) {
                throw new UncheckedIOException(file + " can't be read to its end as UTF-8", e);
            }
        }

        @Override
        public String next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            String next = batch.toString();
            batch.setLength(0);
            return next;
        }

        @Override
        public void close() throws IOException {
            closed = true;
            batch.setLength(0);
            lines.close();
        }
    }
}
