package io.cacheport.server.jms;

import com.hazelcast.core.HazelcastInstance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The secret that signs {@link RetryTokens}. It is kept in the data folder, since dead letters
 * and the request ids of a persistent table outlast a restart. The servers of a cluster share one, and each
 * keeps it from its start on, as any may be the first to start next time.
 */
public final class SigningKey {
    private static final Logger LOG = LoggerFactory.getLogger(SigningKey.class);

    private final Path file;
    private final @Nullable HazelcastInstance cluster;

    private String key;
    private String saved;

    /** Reads the key of earlier runs, if a folder has one. */
    public SigningKey(Path folder, @Nullable HazelcastInstance cluster) throws IOException {
        this.file = folder.toAbsolutePath().resolve("retry.key");
        this.cluster = cluster;
        this.saved = Files.exists(file) ? Files.readString(file) : "";
        this.key = saved.isEmpty() ? UUID.randomUUID().toString() : saved;
    }

    /** Agrees on the key with a cluster, and keeps it. That may wait for a server that is frozen. */
    public void share() {
        try {
            if (cluster != null) {
                get();
            }
        } catch (RuntimeException e) {
            LOG.debug("The key of retry tokens is left to be agreed on when it is first needed", e);
        }
    }

    synchronized String get() {
        if (cluster != null) {
            key = Objects.requireNonNullElse(
                    cluster.<String, String>getMap("cacheport.keys").putIfAbsent("retry", key), key);
        }
        if (!key.equals(saved)) {
            save();
        }
        return key;
    }

    /** A temporary file is readable by its owner alone. A full disk must not keep a dead letter from being made. */
    private void save() {
        try {
            Path folder = Files.createDirectories(file.resolveSibling(""));
            Path draft = Files.createTempFile(folder, "retry", null);
            try {
                Files.move(
                        Files.writeString(draft, key, StandardOpenOption.SYNC), file, StandardCopyOption.ATOMIC_MOVE);
                saved = key;
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            LOG.warn(
                    "{} can't be written, so after a restart dead letters are safe to retry only over HTTP: {}",
                    file,
                    e.toString());
        }
    }
}
