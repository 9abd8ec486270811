package io.cacheport.server.routes;

import static io.cacheport.server.routes.Example.await;
import static io.cacheport.server.routes.Example.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.camel.SheetFiles;
import io.cacheport.server.Servers;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.Ports;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class SnapshotRoutesTest {
    private static final Sheet EVERY_TYPE = Sheet.parse(json("""
            {'name':'totals','fields':[
              {'name':'account','type':'string','key':true}, {'name':'amount','type':'decimal'},
              {'name':'total','type':'decimal','compute':'COALESCE(_cacheValue, 0) + amount'},
              {'name':'boolean','type':'boolean'}, {'name':'short','type':'short'}, {'name':'int','type':'int'},
              {'name':'long','type':'long'}, {'name':'float','type':'float'}, {'name':'double','type':'double'},
              {'name':'date','type':'date','format':'dd/MM/yyyy'}, {'name':'timestamp','type':'timestamp'},
              {'name':'json','type':'json'}, {'name':'xml','type':'xml'}, {'name':'string','type':'string'}]}"""));

    @TempDir
    Path folder;

    private Path file() {
        return folder.resolve("kept/snapshot.jsonl");
    }

    private Example start(String period, Sheet... instead) throws Exception {
        return new Example(
                "snapshot", folder, Map.of("snapshot.file", file().toString(), "snapshot.period", period), instead);
    }

    /** Returns a snapshot of several batches, in an order that is not that of its keys. */
    static String accounts(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> json("{'account':'a" + (count - i) + "','amount':1,'total':" + i + ".50,'count':2}\n"))
                .collect(Collectors.joining());
    }

    @Test
    void everyTypeOfFieldIsTheSameAfterARestartAndTotalsAreNotAddedAgain() throws Exception {
        String before;
        try (Example first = start("1h", EVERY_TYPE)) {
            first.ask("totals", """
                    [{'account':'z','amount':99.80}, {'account':'z','amount':0.20},
                     {'account':'é😀\\n\\u2028\\u0085','amount':12345678901234567.890,'boolean':false,'short':-32768,
                      'int':0,'long':9007199254740993,'float':0.1,'double':1e-320,'date':'31/01/2027',
                      'timestamp':'2027-01-31T12:00:00.123456789+02:00','json':{'a':[1.10,null]},
                      'xml':'<a>1\\r\\n</a>','string':''}]""");
            before = first.ask("totals", "{'$all':true}");
        }

        try (Example second = start("1h", EVERY_TYPE)) {
            assertThat(second.ask("totals", "{'$all':true}")).isEqualTo(before).contains("'total':100.00");
            assertThat(second.size("totals")).isEqualTo(2);
        }
    }

    @Test
    void linesThatLackAComputedFieldLoadAsTheyAre() throws Exception {
        Files.createDirectories(file().getParent());
        Files.writeString(file(), json("""
                {'account':'a','amount':5,'total':7.50}
                {'account':'b','amount':5,'$unset':['total']}
                {'account':'c','amount':5,'count':2,'$unset':['total']}
                """));

        for (int start = 0; start < 2; start++) {
            try (Example totals = start("1h")) {
                assertThat(totals.ask("totals", "{'$all':true}"))
                        .contains(
                                "{'account':'a','amount':5,'total':7.50}",
                                "{'account':'b','amount':5}",
                                "{'account':'c','amount':5,'count':2}");
            }
        }
        assertThat(file()).content().contains(json("{'account':'a','amount':5,'total':7.50,'$unset':['count']}"));
    }

    @Test
    void anEagerTimerWaitsForTheReloadAndKeepsTheOrder() throws Exception {
        String snapshot = accounts(20_000);
        Files.createDirectories(file().getParent());
        Files.writeString(file(), snapshot);

        try (Example totals = start("20ms")) {
            assertThat(totals.size("totals")).isEqualTo(20_000);
            assertThat(Files.readString(file()).equals(snapshot)).isTrue();
            totals.ask("totals", "{'account':'new','amount':1}");

            String grown = snapshot + json("{'account':'new','amount':1,'total':1,'count':1}\n");
            await().until(() -> Files.readString(file()).equals(grown));

            totals.ask("totals", "{'account':'new','amount':1}");
            totals.server.context().getRouteController().stopRoute("save-on-timer");
            Files.writeString(file(), grown);
            totals.template.sendBody("direct:on-start-reload", null);
            assertThat(totals.ask("totals", "{'account':'new'}"))
                    .as("a reload into a cache that has entries")
                    .contains("'total':2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'account':'cut','amou", "{'account':'Latin-1 é','total':1}"})
    void aSnapshotThatCannotBeReloadedStopsTheServerAndIsKept(String lastLine) throws Exception {
        String snapshot = accounts(6000) + json(lastLine);
        Files.createDirectories(file().getParent());
        Files.writeString(file(), snapshot, ISO_8859_1);

        assertThatThrownBy(() -> start("1ms")).hasMessageContaining("direct:on-start-reload failed");

        assertThat(Files.readString(file(), ISO_8859_1).equals(snapshot)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void twoLinesWhoseKeysHaveBecomeEqualStopEveryStartRatherThanMerge(boolean persist) throws Exception {
        Sheet folded = Sheet.parse(json("{'name':'totals','persist':" + persist + ",'fields':["
                + "{'name':'account','type':'string','key':true,'ignoreCase':true},{'name':'total','type':'int'}]}"));
        String snapshot = json("{'account':'Straße','total':1}\n{'account':'STRASSE','total':2}\n");
        Files.createDirectories(file().getParent());
        Files.writeString(file(), snapshot);

        for (int start = 0; start < (persist ? 2 : 1); start++) {
            assertThatThrownBy(() -> start("1h", folded).close())
                    .hasMessageContaining("two lines with one key")
                    .hasMessageContaining("account=\"Straße\"");
        }

        assertThat(Files.readString(file())).isEqualTo(snapshot);
    }

    /** Returns a persistent sheet whose table has taken only part of the snapshot. */
    private Sheet partlyLoaded() throws IOException {
        Sheet persistent =
                Sheet.parse(Files.readString(Example.folder("snapshot").resolve("totals.json"))
                        .replaceFirst("\\{", json("{'persist':true,")));
        Files.createDirectories(file().getParent());
        Files.writeString(file(), accounts(6000) + json("{'account':'cut','amou"));
        assertThatThrownBy(() -> start("1h", persistent)).hasMessageContaining("direct:on-start-reload failed");
        return persistent;
    }

    @Test
    void onceAFaultySnapshotIsRemovedNoLaterOneIsLoadedOverThePersistentTable() throws Exception {
        Sheet persistent = partlyLoaded();
        Files.delete(file());
        try (Example totals = start("1h", persistent)) {
            totals.ask("totals", "{'account':'a1','total':99}");
        }

        Files.writeString(file(), accounts(1));
        try (Example totals = start("1h", persistent)) {
            assertThat(totals.ask("totals", "{'account':'a1'}")).contains("'total':99");
        }
    }

    @Test
    void aReloadThatBrokeOffInAPersistentTableIsMadeAgain() throws Exception {
        Sheet persistent = partlyLoaded();
        Files.writeString(file(), accounts(7000));
        try (Example totals = start("1h", persistent)) {
            assertThat(totals.size("totals")).isEqualTo(7000);
            totals.ask("totals", "{'account':'a1','amount':1}");
        }

        Files.writeString(file(), accounts(7000));
        try (Example totals = start("1h", persistent)) {
            assertThat(totals.ask("totals", "{'account':'a1'}")).contains("'count':3");
        }
    }

    @Test
    void aBeanWithAPropertyThatItLacksIsNamed() throws Exception {
        Path routes = Files.writeString(folder.resolve("old.yaml"), """
                - beans:
                    - name: snapshot
                      type: io.cacheport.server.routes.CacheSnapshot
                      constructors: {0: snapshot.jsonl, 1: totals}
                      properties: {wait: 15s}
                """);

        assertThatThrownBy(() -> Servers.start(folder, List.of(EVERY_TYPE), "--routes=" + routes))
                .hasMessageContaining("Error creating bean: snapshot");
    }

    @Test
    void inAClusterTheRouteStopsStartUpAndKeepsItsFile() throws Exception {
        Files.createDirectories(file().getParent());
        Files.writeString(file(), accounts(2));
        Path example = Example.folder("snapshot");
        int port = Ports.free();
        System.setProperty("snapshot.file", file().toString());
        try {
            assertThatThrownBy(() -> Servers.start(
                            folder,
                            SheetFiles.read(List.of(example)),
                            "--routes=" + example,
                            "--cluster-port=" + port,
                            "--join=127.0.0.1:" + port))
                    .hasMessageContaining("give totals \"persist\": true");
        } finally {
            System.clearProperty("snapshot.file");
        }
        assertThat(file()).hasContent(accounts(2));
    }

    @Test
    void anExportThatFailsMidwayLeavesTheEarlierSnapshot() throws IOException {
        SnapshotFile snapshot = new SnapshotFile(file().toString());
        snapshot.replace(new ByteArrayInputStream("earlier\n".getBytes(UTF_8)));
        InputStream closed = InputStream.nullInputStream();
        closed.close();

        assertThatThrownBy(() ->
                        snapshot.replace(new SequenceInputStream(new ByteArrayInputStream(new byte[100_000]), closed)))
                .isInstanceOf(IOException.class);

        assertThat(file()).hasContent("earlier");
        assertThat(file().resolveSibling("snapshot.jsonl.part")).doesNotExist();
    }
}
