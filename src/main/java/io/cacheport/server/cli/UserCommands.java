package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.server.Failure;
import io.cacheport.server.access.User;
import io.cacheport.server.access.UsersFile;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "user", description = "Adds a user to the file of --users, or removes one.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class UserCommands {
    @ParentCommand
    private Main main;

    @Command(
            name = "add",
            description = "Adds a user, or sets all of one's roles and the password. A running server follows.",
            footer = "%nThe password is asked for on a terminal, or else is the first line of standard input.")
    void add(
            @Parameters(paramLabel = "FILE", description = "The users file; it is made if need be.") Path file,
            @Parameters(paramLabel = "NAME", description = "The user.") String name,
            @Parameters(paramLabel = "ROLE", description = "none, read, write or admin.") String role,
            @Option(
                            names = "--cache",
                            paramLabel = "CACHE=ROLE",
                            description = "A role for one cache, in place of ROLE. May be repeated.")
                    @Nullable
                    List<String> caches)
            throws IOException {
        User user = User.of(name, role, requireNonNullElse(caches, List.of()));
        boolean added = new UsersFile(file).add(user, password(name));
        main.err.println((added ? "Added " : "Changed ") + name + ", with the role " + user.roles() + ", in " + file);
    }

    @Command(name = "remove", description = "Removes a user. A running server follows.")
    void remove(
            @Parameters(paramLabel = "FILE", description = "The users file.") Path file,
            @Parameters(paramLabel = "NAME", description = "The user.") String name) {
        new UsersFile(file).remove(name);
        main.err.println("Removed " + name + " from " + file);
    }

    /** The password is never an option, which would show in the list of processes and in the shell's history. */
    @SuppressWarnings("SystemConsoleNull") // null before Java 22 and from 25; in between, it reads standard input
    private static String password(String name) throws IOException {
        Console terminal = System.console();
        if (terminal == null) {
            String line = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
            return line == null ? "" : line;
        }
        char[] typed = terminal.readPassword("Password for %s: ", name);
        if (typed == null || !Arrays.equals(typed, terminal.readPassword("Once more: "))) {
            throw new Failure("The two passwords differ; nothing is changed");
        }
        return new String(typed);
    }
}
