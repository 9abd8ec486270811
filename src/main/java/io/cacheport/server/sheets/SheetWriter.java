package io.cacheport.server.sheets;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes a sheet's file so that a reader, or a start after a crash, finds the old text or the new. */
final class SheetWriter {
    private static final Pattern STRING_OR_COMMENT =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|//.*|/\\*(?s:.*?)\\*/");

    private SheetWriter() {}

    /** Says so if a file has comments that a new text lacks. The sheet that a server shows has none, as they may hold secrets. */
    static Optional<String> lossOfComments(Path path, byte[] content) throws IOException {
        Set<String> lost = commentsIn(Files.exists(path) ? Files.readAllBytes(path) : content);
        lost.removeAll(commentsIn(content));
        return lost.isEmpty()
                ? Optional.empty()
                : Optional.of("the sheet's file loses " + lost.size() + (lost.size() == 1 ? " comment" : " comments")
                        + "; to keep comments, start from that file");
    }

    private static Set<String> commentsIn(byte[] text) {
        return STRING_OR_COMMENT
                .matcher(new String(text, StandardCharsets.UTF_8))
                .results()
                .map(found -> found.group().strip())
                .filter(found -> found.startsWith("/"))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Returns the file that a path stands for, so that a link stays a link. */
    static Path target(Path path) throws IOException {
        return Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    }

    static void write(Path path, byte[] content) throws IOException {
        Path file = target(path);
        boolean isPosix = file.getFileSystem().supportedFileAttributeViews().contains("posix");
        Path draft = file.resolveSibling("." + UUID.randomUUID() + ".part");
        try {
            try (FileChannel out = FileChannel.open(draft, CREATE_NEW, WRITE)) {
                if (isPosix && Files.exists(file)) {
                    Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
                }
                Channels.newOutputStream(out).write(content);
                out.force(true);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        if (isPosix) { // Windows can't open a folder, and keeps a new name without this
            try (FileChannel names = FileChannel.open(file.resolveSibling(""), READ)) {
                names.force(true);
            }
        }
    }
}
