package io.cacheport.server.access;

import java.nio.file.Path;
import java.util.List;

/** A users file with a user for each role, named after it. The hashes are quick ones, which the file format allows. */
public final class Logins {
    private Logins() {}

    public static String password(String name) {
        return name + "-pässword:1";
    }

    public static Path write(Path file) {
        for (Role role : Role.values()) {
            add(file, role.toString(), role);
        }
        return file;
    }

    public static void add(Path file, String name, Role role) {
        new UsersFile(file, 10).add(new User(name, role), password(name));
    }

    /** Adds a user with roles for single caches, each as {@code CACHE=ROLE}. */
    public static void add(Path file, String name, String role, String... ofCaches) {
        new UsersFile(file, 10).add(User.of(name, role, List.of(ofCaches)), password(name));
    }
}
