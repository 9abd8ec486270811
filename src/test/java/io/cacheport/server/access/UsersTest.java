package io.cacheport.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.testing.SkippingClock;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class UsersTest {
    private static final User ANN = new User("ann", Role.WRITE);

    private Path path;
    private UsersFile file;

    @BeforeEach
    void addAnn(@TempDir Path folder) {
        path = folder.resolve("users");
        file = new UsersFile(path, 10);
        file.add(ANN, "ann's secret");
    }

    @Test
    void theFileHoldsASaltedHashAndNoPassword() throws IOException {
        file.add(new User("bob", Role.WRITE), "ann's secret");

        assertThat(Files.readAllLines(path))
                .hasSize(2)
                .allMatch(line -> line.contains(":write:pbkdf2-sha256$") && !line.contains("secret"))
                .extracting(line -> line.substring(line.lastIndexOf('$')))
                .doesNotHaveDuplicates();
    }

    @Test
    void onlyALoginThatHasPassedTheSlowHashIsRecalled() {
        Users users = new Users(file, Clock.SYSTEM);

        assertThat(users.recall("ann", "ann's secret")).isNull();
        assertThat(users.logIn("ann", "ann's secret")).isEqualTo(ANN);
        assertThat(users.recall("ann", "ann's secret")).isEqualTo(ANN);
        assertThat(users.recall("ann", "ann's secreT")).isNull();
        assertThat(users.logIn("ann", "")).isNull();
        assertThat(users.logIn("Ann", "ann's secret")).isNull();
    }

    @Test
    void aRunningServerFollowsTheFile() throws IOException {
        SkippingClock clock = new SkippingClock();
        Users users = new Users(file, clock);
        users.logIn("ann", "ann's secret");

        assertThat(file.add(new User("ann", Role.READ), "a new secret")).isFalse();
        clock.skip(Duration.ofSeconds(1));
        assertThat(users.recall("ann", "ann's secret")).isNull();
        assertThat(users.logIn("ann", "a new secret")).isEqualTo(new User("ann", Role.READ));

        Files.delete(path);
        clock.skip(Duration.ofSeconds(1));
        assertThat(users.recall("ann", "a new secret")).isNull();
    }

    @Test
    void editsKeepCommentsAndOtherUsersInAFileSavedOnWindows() throws IOException {
        Files.writeString(
                path, "\ufeff# the shop\r\n\r\n" + Files.readString(path).strip() + " \r\n");

        file.add(new User("bob", Role.READ), "bob's secret");
        file.remove("bob");

        assertThat(Files.readAllLines(path)).hasSize(3).startsWith("# the shop");
        assertThat(new Users(file, Clock.SYSTEM).logIn("ann", "ann's secret")).isEqualTo(ANN);
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aNewFileIsPrivateAndAnOldOneKeepsItsPermissions() throws IOException {
        assertThat(Files.getPosixFilePermissions(path)).isEqualTo(PosixFilePermissions.fromString("rw-------"));

        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-r-----"));
        file.add(ANN, "a new secret");

        assertThat(Files.getPosixFilePermissions(path)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
    }

    @Test
    void everyFaultyLineIsNamedWithoutThePasswordThatItMayHold() throws IOException {
        String ann = Files.readString(path);
        Files.writeString(
                path,
                ann + "bob:read:hunter2\nbob:hunter2:read\nbob=hunter2\n" + ann + ann.replace(":write:", ":root:"));

        assertThatThrownBy(() -> new Users(file, Clock.SYSTEM))
                .hasMessageContainingAll(
                        "users:2: the password is not hashed",
                        "users:3: the password is not hashed",
                        "users:4: a line must be NAME:ROLE:HASH",
                        "users:5: ann is named twice",
                        "users:6: \"root\" is no role")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aNameThatIsNoCacheIsReportedWithTheNearest() {
        User ann = User.of("ann", "read", List.of("salary=none", "prices=none"));

        assertThat(ann.rolesOutside(Set.of("prices", "salaries")))
                .containsExactly(
                        "ann has the role none for \"salary\", which is no cache of this server; did you mean \"salaries\"?");
    }

    @Test
    void aFileWithNobodyInItIsRefused() {
        file.remove("ann");

        assertThatThrownBy(() -> new Users(file, Clock.SYSTEM)).hasMessageContaining("names no user");
    }

    @Test
    void aNameThatWouldBreakTheFileAndAShortPasswordAreRefused() {
        assertThatThrownBy(() -> file.add(new User("bob:admin", Role.READ), "bob's secret"))
                .hasMessageContaining("is no user name");
        assertThatThrownBy(() -> file.add(new User("bob", Role.READ), "short"))
                .hasMessageContaining("at least 8 characters");
    }

    @Test
    void rolesForSingleCachesAreReadAsTypedAndAFaultyOneIsNamed() throws IOException {
        String ann = Files.readString(path);
        Files.writeString(path, ann.replace(":write:", ": None , prices = Write:"));
        assertThat(file.accounts(file.lines(), fault -> {}).get("ann").user())
                .isEqualTo(new User("ann", Role.NONE, Map.of("prices", Role.WRITE)));

        Files.writeString(
                path, ann.replace(":write:", ":read,prices:") + ann.replace(":write:", ":read,a=read,a=none:"));
        assertThatThrownBy(() -> new Users(file, Clock.SYSTEM))
                .hasMessageContainingAll(
                        "users:1: \"prices\" is no role for a cache", "users:2: The cache a is given a role twice");
    }
}
