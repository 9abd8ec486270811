package io.cacheport.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.cacheport.server.files.AtomicFiles;
import io.cacheport.value.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The file that names a server's users: a line of {@code NAME:ROLE:HASH} for each, and comments after {@code #}. The role
 * may be followed by {@code ,CACHE=ROLE} for single caches. Every
 * method throws {@link AccessException} with the place and the mend if it can't do its job.
 */
public final class UsersFile {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._@+-]{0,99}");
    private static final int SHORTEST_PASSWORD = 8;

    record Credential(User user, PasswordHash password) {}

    private final Path path;
    private final int rounds;

    /** Takes a file, which need not exist until it is read. */
    public UsersFile(Path path) {
        this(path, PasswordHash.ROUNDS);
    }

    UsersFile(Path path, int rounds) {
        this.path = path;
        this.rounds = rounds;
    }

    /** Adds a user, or gives one new roles and a new password. Returns whether the user is new. */
    public boolean add(User user, String password) {
        checkName(user.name());
        if (password.length() < SHORTEST_PASSWORD) {
            throw new AccessException("The password must have at least " + SHORTEST_PASSWORD + " characters");
        }
        String hash = PasswordHash.of(password, rounds).text();
        List<String> lines = new ArrayList<>(Files.exists(path) ? lines() : List.of());
        boolean known = lines.removeIf(line -> isOf(user.name(), line));
        lines.add(user.name() + ":" + user.roles() + ":" + hash);
        write(lines);
        return !known;
    }

    /** Removes a user. */
    public void remove(String name) {
        List<String> lines = new ArrayList<>(lines());
        if (!lines.removeIf(line -> isOf(name, line))) {
            throw new AccessException(path + " has no user " + Words.quote(name));
        }
        write(lines);
    }

    private static boolean isOf(String name, String line) {
        return line.split(":", 2)[0].strip().equals(name);
    }

    private static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new AccessException(
                    Words.quote(name) + " is no user name; use up to 100 letters, digits and . _ @ + -");
        }
    }

    List<String> lines() {
        try {
            return Files.readString(path).replace("\ufeff", "").lines().toList();
        } catch (NoSuchFileException e) {
            throw new AccessException(path + ": no such file; make it with \"cacheport user add\"", e);
        } catch (CharacterCodingException e) {
            throw new AccessException(path + ": the file is not in UTF-8; save it so", e);
        } catch (IOException e) {
            throw new AccessException(path + ": can't be read: " + e, e);
        }
    }

    /** Returns the accounts of the good lines by name, and reports each other line as a fault. */
    Map<String, Credential> accounts(List<String> lines, Consumer<String> faults) {
        Map<String, Credential> accounts = new HashMap<>();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).strip();
            try {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    Credential account = account(line);
                    if (accounts.putIfAbsent(account.user().name(), account) != null) {
                        throw new AccessException(account.user().name() + " is named twice; keep one line");
                    }
                }
            } catch (AccessException e) {
                faults.accept(path + ":" + (i + 1) + ": " + e.getMessage());
            }
        }
        return accounts;
    }

    private static Credential account(String line) {
        String[] parts = line.split("\\s*:\\s*", 3);
        if (parts.length < 3) {
            throw new AccessException("a line must be NAME:ROLE:HASH; write it with \"cacheport user add\"");
        }
        // The hash first: where it is missing, the other parts may be a password, and must not be quoted.
        PasswordHash password = PasswordHash.parse(parts[2]);
        checkName(parts[0]);
        List<String> roles = List.of(parts[1].split(",", -1));
        return new Credential(User.of(parts[0], roles.get(0), roles.subList(1, roles.size())), password);
    }

    /**
     * Replaces the file atomically, so that a running server never sees half of it. A new file is readable by its owner
     * alone, as temporary files are.
     */
    private void write(List<String> lines) {
        try {
            Path target = AtomicFiles.target(path);
            Path draft = Files.createTempFile(target.getParent(), ".users", null);
            if (Files.exists(target)) {
                Files.copy(target, draft, REPLACE_EXISTING, COPY_ATTRIBUTES); // for its owner, if root runs this
            }
            String text =
                    lines.stream().map(line -> line + System.lineSeparator()).collect(Collectors.joining());
            AtomicFiles.replace(target, draft, new ByteArrayInputStream(text.getBytes(UTF_8)));
        } catch (NoSuchFileException e) {
            throw new AccessException(path + ": its folder does not exist", e);
        } catch (IOException e) {
            throw new AccessException(path + ": can't be written: " + e, e);
        }
    }

    @Override
    public String toString() {
        return path.toString();
    }
}
