package io.cacheport.server.routes;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cacheport.server.files.AtomicFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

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

    /** Puts an export in the file's place, in one step, once all of it is on the disk. */
    public synchronized void replace(InputStream export) throws IOException {
        Path folder = file.resolveSibling("");
        Path part = file.resolveSibling(file.getFileName() + ".part");
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        // Servers that share a folder take turns.
        try (FileChannel turn = FileChannel.open(file.resolveSibling(file.getFileName() + ".lock"), CREATE, WRITE)) {
            turn.lock();
            AtomicFiles.replace(file, part, export);
        }
    }

    /** Hands over the file's lines in order, a message's worth at a time, and none if there is no file yet. */
    void read(Consumer<String> batches) throws IOException {
        if (Files.notExists(file)) {
            return;
        }
        StringBuilder batch = new StringBuilder();
        try (BufferedReader lines = Files.newBufferedReader(file)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                batch.append(line.isBlank() ? "" : line + "\n");
                if (batch.length() >= BATCH_CHARACTERS) {
                    batches.accept(batch.toString());
                    batch.setLength(0);
                }
            }
        } catch (CharacterCodingException e) {
            throw new IOException(file + " can't be read to its end as UTF-8", e);
        }
        if (!batch.isEmpty()) {
            batches.accept(batch.toString());
        }
    }

    /** Notes on the disk that the file, if there is one, is being loaded. */
    void beginLoad() throws IOException {
        if (Files.exists(file)) {
            Files.write(loadingMark(), new byte[0]);
            AtomicFiles.syncName(loadingMark());
        }
    }

    void endLoad() throws IOException {
        if (Files.deleteIfExists(loadingMark())) {
            AtomicFiles.syncName(loadingMark());
        }
    }

    /** Whether a load has begun and not ended, as after a failure or a kill. */
    boolean isPartlyLoaded() {
        return Files.exists(loadingMark());
    }

    private Path loadingMark() {
        return file.resolveSibling(file.getFileName() + ".loading");
    }
}
