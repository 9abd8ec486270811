package io.cacheport.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.testing.PackedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "it waits for the events of files")
class WatchedFileTest {
    @TempDir
    private Path folder;

    private final Renames renames = new Renames();
    private Path path;
    private WatchedFile file;
    private long seconds;

    /** The time by the file server's clock when ours is at 0. */
    private Instant start = Instant.now();

    @BeforeEach
    void watch() throws IOException {
        path = folder.resolve("table.csv");
        overwrite(table(5000));
        file = new WatchedFile(path, renames, () -> TimeUnit.SECONDS.toNanos(seconds));
    }

    @AfterEach
    void stop() {
        renames.close();
    }

    /** Events come in order, so once that of a new file has come, so have all before it. */
    private void awaitEvents() throws IOException {
        Path marker = folder.resolve(UUID.randomUUID().toString());
        renames.last(marker);
        Files.createFile(marker);
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> renames.last(marker).isPresent());
    }

    private static String table(int rows) {
        return "key\n" + "row\n".repeat(rows);
    }

    private void stamp(Path changed) throws IOException {
        Files.setLastModifiedTime(changed, FileTime.from(start.plusSeconds(seconds)));
    }

    private void overwrite(String content) throws IOException {
        stamp(Files.writeString(path, content));
    }

    private boolean isFinishedAfter(int more) throws IOException {
        awaitEvents();
        file.look();
        seconds += more;
        file.look();
        return file.seemsFinished();
    }

    /** Databases keep it. The lower half is the standard check value of CRC-32C. */
    @Test
    void theChecksumOfAFileNeverChanges() throws IOException {
        overwrite("123456789");

        assertThat(file.checksum()).isEqualTo(0x9_e3069283L);
    }

    @ParameterizedTest
    @ValueSource(ints = {-40, 0, 40})
    void restIsJudgedByOurClockWhateverTheFilesTimesSay(int skew) throws IOException {
        start = start.plusSeconds(skew);
        assertThat(isFinishedAfter(0)).as("at first").isFalse();

        overwrite(table(2));
        assertThat(isFinishedAfter(29)).as("shrunk").isFalse();
        assertThat(isFinishedAfter(1)).isTrue();
        file.take(file.look(), true);

        overwrite(table(50) + "ro");
        assertThat(isFinishedAfter(29)).as("in a line").isFalse();

        overwrite(table(100));
        assertThat(isFinishedAfter(0)).as("just written").isFalse();
        assertThat(isFinishedAfter(1)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 9000})
    void aRenamedFileIsFinishedWhateverItsSizeAndEnd(int rows) throws IOException {
        Files.move(
                Files.writeString(folder.resolve("draft"), table(rows).strip()), path, StandardCopyOption.ATOMIC_MOVE);

        assertThat(isFinishedAfter(1)).isTrue();
        assertThat(file.isCutShort()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 1})
    void aFileThatIsWrittenAnewIsNotTakenForARenamedOneWhateverTheTimeOfItsFolder(int later) throws IOException {
        Files.move(path, folder.resolve("old.csv")); // so that the new one can't get its inode
        overwrite(table(2) + "ro");
        Files.setLastModifiedTime(folder, FileTime.from(start.plusSeconds(later)));

        assertThat(isFinishedAfter(60)).isTrue();
        assertThat(file.isCutShort()).isTrue();

        overwrite(table(3));
        assertThat(isFinishedAfter(1)).isFalse();
    }

    @Test
    void aSmallFileThatIsSeenToGrowIsWaitedFor() throws IOException {
        overwrite(table(5));
        file.take(file.look(), true);
        overwrite("");
        file.take(file.look(), false);

        overwrite(table(2));

        assertThat(isFinishedAfter(29)).isFalse();
        assertThat(isFinishedAfter(1)).isTrue();
    }

    @Test
    void aShrunkFileThatIsRewrittenOftenIsNotWaitedForAnewEachTime() throws IOException {
        for (int time = 1; time <= 15; time++) {
            overwrite(table(200));
            assertThat(isFinishedAfter(2)).isEqualTo(time == 15);
        }

        file.take(file.look(), true);
        overwrite(table(0));
        file.look();
        overwrite(table(1));
        assertThat(isFinishedAfter(2)).as("the next time that it shrinks").isFalse();
    }

    @Test
    void aTypoThatIsMendedByHandIsNotWaitedFor() throws IOException {
        overwrite(table(4990).replace("key", "kye"));
        assertThat(isFinishedAfter(1)).isTrue();
        file.take(file.look(), false);

        overwrite(table(4990));

        assertThat(isFinishedAfter(1)).isTrue();
    }

    @Test
    void aFileThatIsWrittenAfterItsRenameIsNoLongerFinished() throws IOException {
        Files.move(Files.writeString(folder.resolve("draft"), table(1)), path, StandardCopyOption.ATOMIC_MOVE);
        assertThat(isFinishedAfter(1)).isTrue();

        overwrite(table(2) + "ro");
        file.look();

        assertThat(file.isCutShort()).isTrue();
    }

    @Test
    void aNewLinkDoesNotShowThatItsFileIsFinishedButARenameBehindItDoes(@TempDir Path other) throws IOException {
        Path target = Files.writeString(other.resolve("real.csv"), table(2) + "ro");
        Files.move(Files.createSymbolicLink(folder.resolve("link"), target), path, StandardCopyOption.ATOMIC_MOVE);
        assertThat(isFinishedAfter(1)).isTrue();
        assertThat(file.isCutShort()).isTrue();

        Files.move(Files.writeString(other.resolve("draft"), table(1).strip()), target, StandardCopyOption.ATOMIC_MOVE);
        assertThat(isFinishedAfter(1)).isTrue();
        assertThat(file.isCutShort()).isFalse();
    }

    @Test
    void withNoEventsARenamedFileCountsAsWrittenInPlace() throws IOException {
        renames.close();
        Files.move(Files.writeString(folder.resolve("draft"), table(1).strip()), path, StandardCopyOption.ATOMIC_MOVE);
        file.look();

        assertThat(file.isCutShort()).isTrue();
    }

    @Test
    void anArchiveIsNotJudgedByItsLastByte() throws IOException {
        stamp(Files.write(path, PackedFiles.gzip(table(4999))));

        assertThat(isFinishedAfter(31)).isTrue();
        assertThat(file.isCutShort()).isFalse();
    }
}
