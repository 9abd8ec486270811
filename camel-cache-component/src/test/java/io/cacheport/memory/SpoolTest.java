package io.cacheport.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
    @Test
    void eachReaderHasItsOwnPositionAndOnlyTheLastClosesTheSpool() throws IOException {
        byte[] bytes = new byte[200_000];
        new Random(1).nextBytes(bytes);
        Spool spool = new Spool();
        spool.output().write(bytes, 0, 7);
        spool.output().write(bytes, 7, bytes.length - 7);

        try (InputStream last = spool.openOnce()) {
            assertThat(last.read()).isEqualTo(bytes[0] & 0xff);
            try (InputStream other = spool.open()) {
                assertThat(other.readAllBytes()).isEqualTo(bytes);
            }
            assertThat(last.readAllBytes()).isEqualTo(Arrays.copyOfRange(bytes, 1, bytes.length));
        }
        assertThatThrownBy(spool::size).isInstanceOf(IOException.class);
    }

    @Test
    void aKilledProcessLeavesNoFile(@TempDir Path folder) throws Exception {
        Process holder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Holder.class.getName())
                .start();
        try {
            assertThat(holder.inputReader().readLine()).isEqualTo("holds 1000 bytes");
        } finally {
            holder.destroyForcibly().waitFor();
        }
        assertThat(folder).isEmptyDirectory();
    }

    /** Fills a spool, and keeps it open until it is killed. */
    static final class Holder {
        private Holder() {}

        public static void main(String[] arguments) throws Exception {
            try (Spool spool = new Spool()) {
                spool.output().write(new byte[1000]);
                System.out.println("holds " + spool.size() + " bytes");
                Thread.currentThread().join();
            }
        }
    }
}
