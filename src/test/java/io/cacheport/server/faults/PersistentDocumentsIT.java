package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Postgresql;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Persistent documents on real processes that are killed in the midst of saves. */
class PersistentDocumentsIT {
    private static final String SAVE = "/caches/files/save?readFromApi=true&key=";
    private static final String READ = "/caches/files/documents/";

    @RegisterExtension
    final Rig rig = new Rig();

    private String files() throws IOException {
        return rig.file("files.json", "{\"name\": \"files\", \"kind\": \"documents\", \"persist\": true}");
    }

    /** Returns three megabytes, each part of which tells the version. */
    private static String document(int version) {
        return "v%08d ".formatted(version).repeat(300_000);
    }

    private static void killAmidSavesAndRestart(List<Node> servers) throws Exception {
        Node first = servers.get(0);
        assertThat(first.web().post(SAVE + "deleted", "text").statusCode()).isEqualTo(200);
        assertThat(first.web().post("/caches/files/delete?key=deleted", "").statusCode())
                .isEqualTo(200);
        AtomicInteger answered = new AtomicInteger();
        FutureTask<?> saver = new FutureTask<>(() -> {
            while (first.web().post(SAVE + "k", document(answered.get() + 1)).statusCode() == 200) {
                answered.incrementAndGet();
            }
            return null;
        });
        new Thread(saver).start();
        await().atMost(Rig.PATIENCE).pollInterval(Duration.ofMillis(10)).until(() -> answered.get() >= 4);

        for (Node server : servers) {
            server.pause();
        }
        for (Node server : servers) {
            server.kill();
        }
        await().atMost(Rig.PATIENCE).until(saver::isDone);
        Rig.startAll(servers);

        Node last = servers.get(servers.size() - 1);
        String read = last.web().get(READ + "k").body();
        assertThat(read.equals(document(answered.get())) || read.equals(document(answered.get() + 1)))
                .as("after version %s was answered, %.80s", answered, read)
                .isTrue();
        assertThat(last.web().get(READ + "deleted").statusCode()).isEqualTo(404);
    }

    @Test
    void aLoneServerKeepsEveryAnsweredSaveWhole() throws Exception {
        killAmidSavesAndRestart(
                List.of(rig.server("server", Rig.SMALL_JVM, files()).start().awaitReady()));
    }

    @Test
    @EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
    void aClusterDoesSoTooAndAnswersReadsWhileItsDatabaseIsAway() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        List<Node> servers = rig.cluster(Rig.ports(2), files(), "--database=" + database.url());
        Rig.startAll(servers);
        killAmidSavesAndRestart(servers);
        String before = servers.get(0).web().get(READ + "k").body();

        database.goAway();
        assertThat(servers.get(0).web().post(SAVE + "k", "refused").statusCode())
                .isEqualTo(503);
        assertThat(before.equals(servers.get(1).web().get(READ + "k").body())).isTrue();

        database.comeBack();
        await().atMost(Rig.PATIENCE)
                .until(() -> servers.get(0).web().post(SAVE + "k", "new").statusCode() == 200);
        assertThat(servers.get(1).web().get(READ + "k").body()).isEqualTo("new");
    }
}
