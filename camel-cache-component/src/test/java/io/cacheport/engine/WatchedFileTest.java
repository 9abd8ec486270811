package io.cacheport.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchedFileTest {
    @TempDir
    Path folder;

    @Test
    void aShrunkFileThatIsRewrittenOftenIsNotWaitedForAnewEachTime() throws IOException {
        WatchedFile file = new WatchedFile(overwrite("k\n", 5000, 100));
        overwrite("k\n", 200, 27);
        file.look();
        file.seemsFinished();

        await().atMost(Duration.ofSeconds(20)).pollInSameThread().until(() -> {
            overwrite("k\n", 201, 2);
            file.look();
            return file.seemsFinished();
        });

        file.take(file.look(), true);
        overwrite("k\n", 0, 3);
        file.look();
        overwrite("k\n", 1, 2);
        file.look();
        assertThat(file.seemsFinished()).as("the next time that it shrinks").isFalse();
    }

    @Test
    void aTypoThatIsMendedByHandIsNotWaitedFor() throws IOException {
        WatchedFile file = new WatchedFile(overwrite("key\n", 100, 100));
        overwrite("kye\n", 90, 5);
        file.take(file.look(), false);

        overwrite("key\n", 90, 2);
        file.look();

        assertThat(file.seemsFinished()).isTrue();
    }

    private Path overwrite(String header, int rows, int secondsAgo) throws IOException {
        return Files.setLastModifiedTime(
                Files.writeString(folder.resolve("table.csv"), header + "row\n".repeat(rows)),
                FileTime.from(Instant.now().minusSeconds(secondsAgo)));
    }
}
