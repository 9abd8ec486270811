package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.server.files.AtomicFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The secrets that sign {@link RetryTokens}. They are kept in the data folder, a line each, since dead letters and the
 * request ids of a persistent table outlast a restart.
 *
 * <p>The servers of a cluster share their keys, and each saves them as soon as it starts, as any server may be the
 * first to start next time. There is only one key, unless the first server to start has none and makes another. Tokens
 * signed with the earlier key then stay valid.
 */
public final class SigningKeys {
    private static final Logger LOG = LoggerFactory.getLogger(SigningKeys.class);

    private final Path file;
    private final @Nullable HazelcastInstance cluster;

    @GuardedBy("this")
    private String keys;

    @GuardedBy("this")
    private String saved;

    /** Reads the keys of earlier runs, if a folder has any. */
    public SigningKeys(Path folder, @Nullable HazelcastInstance cluster) throws IOException {
        this.file = folder.toAbsolutePath().resolve("retry.key");
        this.cluster = cluster;
        this.saved = Files.exists(file) ? Files.readString(file) : "";
        this.keys = saved;
    }

    /** Agrees on the keys with a cluster, and keeps them. That may wait for a server that is frozen. */
    public void share() {
        try {
            if (cluster != null) {
                get();
            }
        } catch (RuntimeException e) {
            LOG.debug("The keys of retry tokens are left to be agreed on when they are first needed", e);
        }
    }

    /** Returns every key. The first is the one to sign with. */
    synchronized List<String> get() {
        keys = cluster == null ? joined(null, keys) : agreed(cluster.getMap("cacheport.keys"), keys);
        if (!keys.equals(saved)) {
            save();
        }
        return keys.lines().toList();
    }

    /** Writes to the cluster only if that lacks one of this server's keys. */
    private static String agreed(IMap<String, String> shared, String own) {
        String known = shared.get("retry");
        return joined(known, own).equals(known)
                ? requireNonNull(known)
                : requireNonNull(shared.compute("retry", (name, latest) -> joined(latest, own)));
    }

    private static String joined(@Nullable String shared, String own) {
        String all = Stream.concat(Stream.ofNullable(shared).flatMap(String::lines), own.lines())
                .distinct()
                .collect(Collectors.joining("\n"));
        return all.isEmpty() ? UUID.randomUUID().toString() : all;
    }

    /** A temporary file is readable by its owner alone. A full disk must not keep a dead letter from being made. */
    @GuardedBy("this")
    private void save() {
        try {
            Path folder = Files.createDirectories(file.resolveSibling(""));
            Path draft = Files.createTempFile(folder, "retry", null);
            AtomicFiles.replace(file, draft, new ByteArrayInputStream(keys.getBytes(UTF_8)));
            saved = keys;
        } catch (IOException e) {
            LOG.warn(
                    "{} can't be written, so after a restart dead letters are safe to retry only over HTTP: {}",
                    file,
                    e.toString());
        }
    }
}
