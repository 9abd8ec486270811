package io.cacheport.store.roster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import io.cacheport.store.StoreException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a server's rosters in a file, which starts with the version of its form. */
public record RosterFile(Path file) implements RosterStorage {
    private static final Logger LOG = LoggerFactory.getLogger(RosterFile.class);
    private static final int VERSION = 1;

    /** Returns a server's file in a folder. Servers may share the folder, and one with a new id is a newcomer. */
    public static RosterFile of(Path folder, String id) {
        return new RosterFile(folder.resolve(URLEncoder.encode(id, StandardCharsets.UTF_8) + ".roster"));
    }

    @Override
    public @Nullable Rosters load() {
        if (!Files.exists(file)) {
            return null;
        }
        try {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file)));
            if (in.readByte() != VERSION) {
                throw new IOException("it has no known version");
            }
            return Rosters.CODEC.read(in);
        } catch (IOException e) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    file + " can't be read (" + e
                            + "); delete it, and the other servers will tell this one who they are",
                    e);
        }
    }

    /** A full disk must not stop a cluster. */
    @Override
    public void save(Rosters rosters) {
        Path draft = file.toAbsolutePath().resolveSibling(file.getFileName() + ".new");
        try {
            Files.createDirectories(draft.resolveSibling(""));
            try (DataOutputStream out = new DataOutputStream(
                    new BufferedOutputStream(Files.newOutputStream(draft, CREATE, TRUNCATE_EXISTING, SYNC)))) {
                out.writeByte(VERSION);
                Rosters.CODEC.write(out, rosters);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            LOG.warn("{} can't be written, so a restart would forget the cluster's size: {}", file, e.toString());
        }
    }
}
