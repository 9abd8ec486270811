package io.cacheport.server.jms;

import com.hazelcast.core.HazelcastInstance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The secret that signs {@link RetryTokens}. It is made when first needed, and kept in the data folder, since dead letters
 * and the request ids of a persistent table outlast a restart. The servers of a cluster share one, and each keeps that.
 */
public final class SigningKey {
    private static final Logger LOG = LoggerFactory.getLogger(SigningKey.class);

    private final Path file;
    private final @Nullable HazelcastInstance cluster;

    private @Nullable String kept;

    /** Reads the key of earlier runs, if a folder has one, and offers it to the cluster. */
    public SigningKey(Path folder, @Nullable HazelcastInstance cluster) throws IOException {
        this.file = folder.toAbsolutePath().resolve("retry.key");
        this.cluster = cluster;
        if (Files.exists(file) && Files.size(file) > 0) {
            kept = Files.readString(file);
            agreeOn(kept);
        }
    }

    synchronized String get() {
        String key = agreeOn(kept != null ? kept : UUID.randomUUID().toString());
        if (!key.equals(kept)) {
            kept = key;
            save(key);
        }
        return key;
    }

    private String agreeOn(String offered) {
        return cluster == null
                ? offered
                : Objects.requireNonNullElse(
                        cluster.<String, String>getMap("cacheport.keys").putIfAbsent("retry", offered), offered);
    }

    /** A temporary file is readable by its owner alone. A full disk must not keep a dead letter from being made. */
    private void save(String key) {
        try {
            Path folder = Files.createDirectories(file.resolveSibling(""));
            Files.move(
                    Files.writeString(Files.createTempFile(folder, "retry", null), key),
                    file,
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            LOG.warn(
                    "{} can't be written, so after a restart dead letters are safe to retry only over HTTP: {}",
                    file,
                    e.toString());
        }
    }
}
