package io.cacheport.server.stored;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The files that earlier releases stored. Their README says what each holds. */
final class Fixtures {
    static final Path FOLDER = Path.of("test/resources/stored");

    private Fixtures() {}

    static Path gunzip(String name, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        try (InputStream in = new GZIPInputStream(Files.newInputStream(FOLDER.resolve(name)))) {
            Files.copy(in, to);
        }
        return to;
    }

    static void unzip(String name, Path folder) throws IOException {
        try (ZipInputStream in = new ZipInputStream(Files.newInputStream(FOLDER.resolve(name)))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(in, file);
            }
        }
    }
}
