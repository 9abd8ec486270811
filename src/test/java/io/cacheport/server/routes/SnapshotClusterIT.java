package io.cacheport.server.routes;

import static io.cacheport.server.routes.Example.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.SheetFiles;
import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three servers in this process, each with a snapshot file of its own. */
class SnapshotClusterIT {
    private final List<Integer> ports = new ArrayList<>();
    private final Map<Integer, Server> servers = new ConcurrentHashMap<>();

    @TempDir
    Path folder;

    SnapshotClusterIT() throws Exception {
        while (ports.size() < 3) {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                ports.add(socket.getLocalPort());
            }
        }
    }

    private Path file(int server) {
        return folder.resolve(server + ".jsonl");
    }

    private Server serve(int server) throws Exception {
        Path example = Example.folder("snapshot");
        Path routes = Files.writeString(
                folder.resolve(server + ".yaml"),
                Files.readString(example.resolve("routes.yaml"))
                        .replace("cacheport-data/snapshot.jsonl", file(server).toString())
                        .replace("60s", "1h"));
        return new Server(
                SheetFiles.read(List.of(example)),
                ServeOptions.parse(
                        "--jms-port=0",
                        "--http-port=0",
                        "--data=" + folder.resolve("broker" + server),
                        "--routes=" + routes,
                        "--cluster-port=" + ports.get(server),
                        ports.stream()
                                .map(port -> "127.0.0.1:" + port)
                                .collect(Collectors.joining(",", "--join=", ""))));
    }

    private void start(int... together) throws Exception {
        List<FutureTask<?>> starts = new ArrayList<>();
        for (int server : together) {
            FutureTask<?> start = new FutureTask<>(() -> servers.put(server, serve(server)));
            starts.add(start);
            new Thread(start).start();
        }
        for (FutureTask<?> start : starts) {
            await().until(start::isDone);
            start.get();
        }
    }

    private void stop(int... inTurn) {
        for (int server : inTurn) {
            servers.remove(server).close();
        }
    }

    private String ask(int server, String port, String message) {
        return servers.get(server)
                .context()
                .createProducerTemplate()
                .requestBody("cache:totals" + port, Example.json(message), String.class);
    }

    @AfterEach
    void stopAll() {
        servers.values().forEach(Server::close);
    }

    @Test
    void newestSnapshotIsReloadedAndARejoiningServerReloadsNothing() throws Exception {
        start(0, 1, 2);
        ask(0, "", "{'account':'a','amount':100}");
        stop(0);
        ask(1, "", "{'account':'a','amount':100}");
        stop(1, 2);
        assertThat(file(2)).as("the file of the server without a majority").doesNotExist();

        start(0, 1, 2);
        assertThat(ask(0, "", "{'account':'a'}")).contains("\"total\":200");

        stop(0);
        ask(1, ":clear", "");
        start(0);
        assertThat(ask(0, "", "{'$all':true}")).isEqualTo("[]");
    }

    @Test
    void snapshotIsKeptWhenTheClusterForgetsWhereItStartedFrom() throws Exception {
        start(0, 1, 2);
        Runnable save = () -> servers.get(0).context().createProducerTemplate().sendBody("direct:on-stop-save", "");
        ask(0, "", "{'account':'a','amount':200}");
        save.run();
        Path copy = Path.of(file(0) + "." + Files.getLastModifiedTime(file(0)).toMillis());

        ask(0, ":clear", "");
        servers.get(0)
                .context()
                .getComponent("cache", CacheComponent.class)
                .getHazelcastInstance()
                .getMap("cacheport.snapshot.totals")
                .clear();
        save.run();

        assertThat(file(0)).isEmptyFile();
        assertThat(copy).content().contains("\"total\":200");
    }

    @Test
    void serverThatComesLateWithANewerSnapshotStopsAndKeepsIt() throws Exception {
        String older = Example.json("{'account':'a','amount':100,'total':100,'count':1}\n");
        String newer = Example.json("{'account':'a','amount':100,'total':200,'count':2}\n");
        Files.writeString(file(0), older);
        Files.setLastModifiedTime(file(0), FileTime.fromMillis(1_000_000));
        Files.writeString(file(2), newer);
        start(0, 1);
        servers.get(0).context().createProducerTemplate().sendBody("direct:on-stop-save", "");

        assertThatThrownBy(() -> start(2)).hasMessageContaining(file(2) + " is newer");
        assertThat(file(2)).hasContent(newer);

        Files.writeString(file(2), older);
        Files.setLastModifiedTime(file(2), FileTime.fromMillis(2_000_000));
        start(2);
        assertThat(ask(2, "", "{'account':'a'}"))
                .as("a later file with the same entries")
                .contains("\"total\":100");
    }
}
