package io.cacheport.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.server.access.UsersFile.Credential;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import io.cacheport.value.Sha256;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks logins against a users file, and follows changes to it: a restart would empty the caches.
 *
 * <p>The slow hash is paid once for a user. After that the right password is known by a quick digest, which is salted
 * anew in each process and never leaves the process. A wrong password always pays in full, one at a time.
 */
public final class Users {
    private static final Logger LOG = LoggerFactory.getLogger(Users.class);
    private static final Duration FRESH = Duration.ofSeconds(1);

    /** Checked for a name that nobody has, so that the time taken does not tell which names exist. */
    private static final PasswordHash NOBODY = new PasswordHash(PasswordHash.ROUNDS, "A".repeat(22), "A".repeat(43));

    private final UsersFile file;
    private final Clock clock;
    private final byte[] salt = UUID.randomUUID().toString().getBytes(UTF_8);
    private final Map<Credential, byte[]> proven = new ConcurrentHashMap<>();
    private final Object hashing = new Object();

    @GuardedBy("this")
    private List<String> lines;

    @GuardedBy("this")
    private Map<String, Credential> accounts;

    /** Null until the server has said which caches it has. */
    @GuardedBy("this")
    private @Nullable Set<String> caches;

    @GuardedBy("this")
    private Set<String> warnings = Set.of();

    @GuardedBy("this")
    private Deadline nextRead;

    /**
     * Reads the file.
     *
     * @throws AccessException with every fault, a line each, or if it names nobody
     */
    public Users(UsersFile file, Clock clock) {
        List<String> faults = new ArrayList<>();
        this.file = file;
        this.clock = clock;
        this.nextRead = clock.deadlineIn(FRESH);
        this.lines = file.lines();
        this.accounts = file.accounts(lines, faults::add);
        if (!faults.isEmpty()) {
            throw new AccessException(String.join("\n", faults));
        }
        if (accounts.isEmpty()) {
            throw new AccessException(file + " names no user; add one with \"cacheport user add\"");
        }
    }

    /** Takes the names of the server's caches, to check the roles against. */
    public synchronized void setCaches(Collection<String> names) {
        caches = new TreeSet<>(names);
        reportUnknownCaches();
    }

    /** A role for a name that is no cache may be a slip. It is no fault, as its cache may come later or run elsewhere. */
    @GuardedBy("this")
    private void reportUnknownCaches() {
        Set<String> found = new TreeSet<>();
        if (caches != null) {
            for (Credential account : accounts.values()) {
                found.addAll(account.user().rolesOutside(caches));
            }
        }
        for (String warning : found) {
            if (!warnings.contains(warning)) {
                LOG.warn("{}: {}", file, warning);
            }
        }
        warnings = found;
    }

    /** Returns the user at once if this very login has passed {@link #logIn} before, else null. */
    public @Nullable User recall(String name, String password) {
        Credential account = account(name);
        byte[] digest = digest(password);
        return account != null && MessageDigest.isEqual(digest, proven.get(account)) ? account.user() : null;
    }

    /** Returns the user, or null if the name or the password is wrong. It may take a second. */
    public @Nullable User logIn(String name, String password) {
        User known = recall(name, password);
        if (known != null) {
            return known;
        }
        synchronized (hashing) {
            // Of the many logins that a client opens at once, only the first has to be hashed.
            known = recall(name, password);
            if (known != null) {
                return known;
            }
            Credential account = account(name);
            boolean right = (account == null ? NOBODY : account.password()).matches(password);
            if (account == null || !right) {
                return null;
            }
            proven.put(account, digest(password));
            return account.user();
        }
    }

    private synchronized @Nullable Credential account(String name) {
        if (nextRead.hasPassed()) {
            nextRead = clock.deadlineIn(FRESH);
            refresh();
        }
        return accounts.get(name);
    }

    /** A file that can't be read lets nobody in, as the edit may have been meant to shut somebody out. */
    @GuardedBy("this")
    private void refresh() {
        List<String> now = List.of();
        try {
            now = file.lines();
        } catch (AccessException e) {
            if (!lines.isEmpty()) {
                LOG.warn("{}. Until then nobody can log in", e.getMessage());
            }
        }
        if (!now.equals(lines)) {
            lines = now;
            accounts = file.accounts(now, fault -> LOG.warn("{}. Until then the line is left out", fault));
            proven.keySet().retainAll(accounts.values());
            reportUnknownCaches();
        }
    }

    private byte[] digest(String password) {
        MessageDigest sha = Sha256.start();
        sha.update(salt);
        return sha.digest(password.getBytes(UTF_8));
    }
}
