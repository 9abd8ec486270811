package io.cacheport.camel;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.engine.Counter;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.ConsumerTemplate;
import org.apache.camel.Exchange;
import org.apache.camel.model.SplitDefinition;
import org.apache.ftpserver.FtpServer;
import org.apache.ftpserver.FtpServerFactory;
import org.apache.ftpserver.ftplet.FtpException;
import org.apache.ftpserver.listener.ListenerFactory;
import org.apache.ftpserver.usermanager.impl.BaseUser;
import org.apache.ftpserver.usermanager.impl.WritePermission;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteDataSource;

/** A file counts once, with no request id, until it has been moved away. */
@Tag("slow")
class FileConsumerTest {
    private static final String ONE = Payments.of(1);

    @AutoClose
    private static final Payments payments = new Payments();

    @TempDir
    Path folder;

    private final FileTime time = FileTime.from(Instant.now().minusSeconds(600));
    private Path in;
    private FtpServer ftp;

    @BeforeEach
    void makeFolder() throws IOException {
        in = Files.createDirectory(folder.resolve("in"));
    }

    @AfterEach
    void stop() throws Exception {
        payments.reset();
        if (ftp != null) {
            ftp.stop();
        }
    }

    private String uri(String options) {
        return "file:" + in + "?initialDelay=0&delay=10" + (options.isEmpty() ? "" : "&" + options);
    }

    private String ftpUri(String options) throws FtpException {
        FtpServerFactory server = new FtpServerFactory();
        ListenerFactory listener = new ListenerFactory();
        listener.setServerAddress("127.0.0.1");
        listener.setPort(0);
        server.addListener("default", listener.createListener());
        BaseUser user = new BaseUser();
        user.setName("ann");
        user.setPassword("secret");
        user.setHomeDirectory(folder.toString());
        user.setAuthorities(List.of(new WritePermission()));
        server.getUserManager().save(user);
        ftp = server.createServer();
        ftp.start();
        return "ftp://ann@127.0.0.1:" + server.getListener("default").getPort()
                + "/in?password=secret&passiveMode=true&stepwise=false&initialDelay=0&delay=10"
                + (options.isEmpty() ? "" : "&" + options);
    }

    /** Every file gets the same time, as from {@code cp -p}. */
    private Path drop(String name, String content) throws IOException {
        Path whole = Files.writeString(folder.resolve("unfinished"), content);
        Files.setLastModifiedTime(whole, time);
        Files.createDirectories(in.resolve(name).getParent());
        return Files.move(whole, in.resolve(name), ATOMIC_MOVE);
    }

    private void dropAndAwait(String name, String content) throws IOException {
        int before = payments.ended();
        Path file = drop(name, content);
        await().until(() -> payments.ended() > before && Files.notExists(file));
    }

    private static void addLines(String uri) {
        payments.add(on -> on.from(uri)
                .split(on.body().tokenize("\n"))
                .streaming()
                .to("cache:totals")
                .end()
                .process(payments::mayFail));
    }

    @Test
    void oneBadLineOfTenLeavesTheOthersCountedOnceHoweverOftenTheFileIsRead() throws IOException {
        drop("a.json", ONE.repeat(4) + "nonsense\n" + ONE.repeat(5));
        addLines(uri(""));

        payments.awaitEnded(4);
        assertThat(payments.total()).isEqualTo(9);
        assertThat(payments.count(Counter.REPEATS)).isGreaterThanOrEqualTo(27);
    }

    @ParameterizedTest
    @CsvSource({
        "false,''",
        "false,delete=true",
        "false,move=../done",
        "false,readLock=markerFile&recursive=true",
        "true,delete=true",
        "true,move=../done&streamDownload=true"
    })
    void aFailedFileCountsOnceAndTheSameFileAfterItHasGoneCountsAgain(boolean overFtp, String options)
            throws Exception {
        payments.failNext(2);
        addLines(overFtp ? ftpUri(options) : uri(options));

        dropAndAwait("a.json", ONE.repeat(3));
        assertThat(payments.total()).isEqualTo(3);
        payments.failNext(1);
        dropAndAwait("a.json", ONE.repeat(3));
        assertThat(payments.total()).isEqualTo(6);
    }

    @Test
    void anIdMadeOfNameAndTimeStillKnowsTheFileAfterItHasGone() throws IOException {
        payments.failNext(1);
        payments.add(on -> on.from(uri(""))
                .setHeader(CacheConstants.REQUEST_ID, on.simple("${file:name} ${file:modified}"))
                .split(on.body().tokenize("\n"))
                .to("cache:totals")
                .end()
                .process(payments::mayFail));

        dropAndAwait("a.json", ONE.repeat(3));
        dropAndAwait("a.json", ONE.repeat(3));
        assertThat(payments.total()).isEqualTo(3);
    }

    @Test
    void equalFilesInTwoFoldersBothCount() throws IOException {
        drop("x/a.json", ONE);
        drop("y/a.json", ONE);
        addLines(uri("recursive=true&noop=true"));

        payments.awaitEnded(2);
        assertThat(payments.total()).isEqualTo(2);
    }

    @Test
    void aFileThatStaysCountsOnceOverARestartWithOtherOptionsAndAgainOnceItHasChanged() throws Exception {
        Path file = drop("a.json", ONE.repeat(2));
        addLines(uri("noop=true"));
        payments.awaitEnded(1);
        payments.removeRoutes();

        addLines(uri("noop=true&idempotent=false&maxMessagesPerPoll=5"));
        payments.awaitEnded(3);
        assertThat(payments.total()).isEqualTo(2);

        Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
        await().until(() -> payments.total() > 2);
        payments.awaitEnded(payments.ended() + 2);
        assertThat(payments.total()).isEqualTo(4);
    }

    @Test
    void aFileThatFtpLeavesCountsOnceUntilItChangesWithinTheSameMinuteAndSize() throws Exception {
        drop("a.json", ONE);
        addLines(ftpUri(""));
        payments.awaitEnded(3);
        assertThat(payments.total()).isEqualTo(1);

        drop("a.json", Payments.of(5));
        payments.awaitEnded(payments.ended() + 3);
        assertThat(payments.total()).isEqualTo(6);
    }

    @Test
    void aFileThatCannotBeMovedCountsOnce() throws IOException {
        Path obstacle = Files.writeString(folder.resolve("done"), "not a folder");
        addLines(uri("move=../done"));
        Path file = drop("a.json", ONE);
        payments.awaitEnded(3);

        Files.delete(obstacle);
        await().until(() -> Files.notExists(file));
        assertThat(payments.total()).isEqualTo(1);
        dropAndAwait("a.json", ONE);
        await().until(() -> payments.total() == 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&preMove=../work/${exchangeId}/${file:onlyname}"})
    void aFailedFileThatIsPutBackCountsOnce(String preMove) throws IOException {
        payments.failNext(1);
        addLines(uri("move=" + folder + "/done/${file:onlyname}&moveFailed=" + folder + "/failed/${file:onlyname}"
                + preMove));
        drop("a.json", ONE.repeat(2));
        Path failed = folder.resolve("failed/a.json");
        await().until(() -> Files.exists(failed));

        Files.move(failed, in.resolve("a.json"));
        await().until(() -> Files.exists(folder.resolve("done/a.json")));
        assertThat(payments.total()).isEqualTo(2);
    }

    @Test
    void aFileThatSedaHasTakenOverCountsOnceForEachTimeThatItIsDropped() throws IOException {
        payments.add(on -> {
            on.from(uri("")).to("seda:files");
            on.from("seda:files?pollTimeout=10").to("cache:totals").process(payments::mayFail);
        });
        for (int drops = 1; drops <= 5; drops++) {
            payments.failNext(1);
            dropAndAwait("a.json", ONE);
            assertThat(payments.total()).isEqualTo(drops);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCopiesOfARedeliveryThatOutlastTheFileAreStillRepeats(boolean taps) throws IOException {
        CountDownLatch gone = new CountDownLatch(1);
        AtomicInteger lines = new AtomicInteger();
        payments.failNext(1);
        payments.add(on -> {
            SplitDefinition split = on.from(uri("")).split(on.body().tokenize("\n"));
            (taps ? split.wireTap("direct:lines").end() : split.to("seda:lines"))
                    .end()
                    .process(payments::mayFail);
            on.from(taps ? "direct:lines" : "seda:lines?pollTimeout=10")
                    .process(line -> gone.await())
                    .to("cache:totals")
                    .process(line -> lines.incrementAndGet());
        });
        dropAndAwait("a.json", ONE.repeat(20));
        gone.countDown();
        await().until(() -> lines.get() == 40);
        assertThat(payments.total()).isEqualTo(20);

        dropAndAwait("a.json", ONE.repeat(20));
        await().until(() -> lines.get() == 60);
        assertThat(payments.total()).isEqualTo(40);
    }

    @Test
    void aLineThatACheckRejectsIsNotTakenForAGoodOneWithItsAmount() throws IOException {
        Sheet fees = Sheet.parse(Routes.json("""
                {'name': 'fees', 'checks': [{'rule': 'fee >= 0', 'message': 'negative'}], 'fields': [
                 {'name': 'k', 'type': 'int', 'key': true}, {'name': 'amount', 'type': 'int'}, {'name': 'fee', 'type': 'int'},
                 {'name': 'total', 'type': 'int', 'compute': 'COALESCE(_cacheValue, 0) + amount'}]}"""));
        drop("a.json", Routes.json("{'k':1,'amount':5,'fee':-1}\n{'k':1,'amount':5,'fee':1}"));
        try (Routes routes = new Routes(
                on -> on.from(uri(""))
                        .errorHandler(on.noErrorHandler())
                        .split(on.body().tokenize("\n"))
                        .to("cache:fees"),
                fees)) {
            await().until(() -> routes.component.cache("fees").count(Counter.REPEATS) >= 2);

            assertThat(routes.ask("cache:fees", "{'k':1}")).contains("'total':5");
        }
    }

    @Test
    void partsThatAreStillQueuedWhenTheFileHasGoneLeaveNoIdsBehind() throws IOException {
        CountDownLatch gone = new CountDownLatch(1);
        payments.add(on -> {
            on.from(uri("")).split(on.body().tokenize("\n")).to("seda:lines");
            on.from("seda:lines?pollTimeout=10").process(line -> gone.await()).to("cache:totals");
        });
        dropAndAwait("a.json", ONE.repeat(50));
        gone.countDown();
        await().until(() -> payments.total() == 50);

        for (int drops = 0; drops < 5; drops++) {
            dropAndAwait("a.json", ONE.repeat(50));
        }
        await().untilAsserted(() -> assertThat(payments.total()).isEqualTo(300));
    }

    @Test
    void aFileThatEndsWhileTheDatabaseTakesNoWritesIsNewWhenItIsDroppedAgain() throws IOException {
        SQLiteDataSource database = Routes.sqlite(folder.resolve("tables.db"));
        database.getConfig().setMaxPageCount(40);
        Sheet notes = Sheet.parse(Routes.json("""
            {'name': 'notes', 'persist': true, 'fields': [{'name': 'k', 'type': 'int', 'key': true},
             {'name': 'note', 'type': 'string'}, {'name': 'n', 'type': 'int', 'compute': 'COALESCE(_cacheValue, 0) + 1'}]}"""));
        String large = "{'k':2,'note':'" + "x".repeat(300_000) + "'}";
        String entry = Routes.json("{'k':1,'note':'a'}");
        AtomicBoolean fillsDisk = new AtomicBoolean(true);
        CountDownLatch ended = new CountDownLatch(1);
        try (Routes stored = Routes.stored(database, null, none -> {}, notes)) {
            stored.add(on -> on.from(uri(""))
                    .onCompletion()
                    .process(exchange -> ended.countDown())
                    .end()
                    .to("cache:notes")
                    .filter(exchange -> fillsDisk.getAndSet(false))
                    .process(exchange -> assertThatThrownBy(
                                    () -> stored.clock.hurry(() -> stored.ask("cache:notes", large)))
                            .isInstanceOf(StoreException.class)));
            Path file = drop("a.json", entry);
            await().until(() -> ended.getCount() == 0);
            assertThat(file).doesNotExist();

            database.getConfig().setMaxPageCount(100_000);
            drop("a.json", entry);
            await().until(() -> Files.notExists(file));
            assertThat(stored.ask("cache:notes", "{'k':1}")).contains("'n':2");
        }
    }

    @Test
    void aFileThatARouteFetchesIsNotItsMessage() throws Exception {
        drop("a.json", ONE);
        String uri = uri("noop=true&idempotent=false");
        payments.add(on -> {
            on.from("direct:fetch").pollEnrich(uri, 10_000).to("cache:totals");
            on.from("direct:fetched").to("cache:totals");
        });
        try (ConsumerTemplate consumer = payments.routes.context.createConsumerTemplate()) {
            for (int i = 0; i < 2; i++) {
                payments.routes.ask("direct:fetch", "");
                Exchange fetched = consumer.receive(uri, 10_000);
                payments.routes.template.send("direct:fetched", fetched);
                consumer.doneUoW(fetched);
            }
        }
        assertThat(payments.total()).isEqualTo(4);
    }
}
