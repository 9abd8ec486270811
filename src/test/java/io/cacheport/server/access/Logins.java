package io.cacheport.server.access;

import java.nio.file.Path;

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
}
