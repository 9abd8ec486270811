package io.cacheport.server.files;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;

/** Replaces a file so that a reader, or a start after a crash, finds the old content or the new. */
public final class AtomicFiles {
    private AtomicFiles() {}

    /** Returns the file that a path stands for. Replacing that leaves a link as a link. */
    public static Path target(Path path) throws IOException {
        return Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    }

    /**
     * Writes a draft, syncs it, and moves it onto the file. A file that is there keeps its permissions.
     *
     * @param file an absolute path
     * @param draft a path in the same folder, which is gone afterwards. If it exists, a new file gets its permissions
     */
    public static void replace(Path file, Path draft, InputStream content) throws IOException {
        try {
            try (FileChannel out = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
                if (isPosix(file) && Files.exists(file)) {
                    copyPermissions(file, draft);
                }
                content.transferTo(Channels.newOutputStream(out));
                out.force(true);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        syncName(file);
    }

    /** Some shared mounts give all files the same permissions, and refuse to set any. */
    private static void copyPermissions(Path from, Path to) throws IOException {
        Set<PosixFilePermission> wanted = Files.getPosixFilePermissions(from);
        if (!wanted.equals(Files.getPosixFilePermissions(to))) {
            Files.setPosixFilePermissions(to, wanted);
        }
    }

    /** Makes a file's new name or its deletion durable, by syncing its folder. Windows can't do that, and need not. */
    public static void syncName(Path file) throws IOException {
        if (isPosix(file)) {
            try (FileChannel folder = FileChannel.open(file.resolveSibling(""), READ)) {
                folder.force(true);
            }
        }
    }

    private static boolean isPosix(Path file) {
        return file.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
