package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.engine.SearchPage;
import io.cacheport.memory.Account;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.RequestId;
import io.cacheport.shard.Response;
import io.cacheport.shard.codec.ShardWire;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Messages;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.ReplacePreview;
import io.cacheport.table.Replaced;
import io.cacheport.table.Request;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Step;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.request.Intent;
import io.cacheport.time.Clock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The same table gives the same answers however it is stored. */
class ShardsTest {
    private static final Account.Holder BALLAST = new Account.Holder() {};
    private static final MemoryBudget budget = new MemoryBudget(1 << 30);

    @AutoClose
    private static final Store store = new LoneStore(budget, Clock.SYSTEM);

    /** A table that is collected gives its heap back, which would make room in the midst of another test. */
    private static final List<Caller> opened = new ArrayList<>();

    private static Caller open(SheetBuilder sheet) {
        opened.add(new Caller(store, sheet));
        return opened.get(opened.size() - 1);
    }

    private static SheetBuilder grid(String name) {
        return Sheet.named(name)
                .key("a", FieldType.INT)
                .key("b", FieldType.DECIMAL)
                .data("v", FieldType.INT);
    }

    @Test
    void eightShardsAndANodesOwnTableAnswerAsOneShardDoes() {
        Caller one = open(grid("one"));
        List<Caller> others =
                List.of(open(grid("eight").shards(8)), open(grid("node").scope(Sheet.Scope.NODE)));
        List<String> shapes = List.of(
                "{'a':A,'b':B,'v':A}",
                "{'a':A,'b':B.0,'v':B}",
                "{'a':A,'b':B}",
                "{'a':A,'$match':true}",
                "{'b':B,'v':1,'$match':true}");
        Random random = new Random(7);
        for (int message = 0; message < 300; message++) {
            Intent intent = random.nextInt(8) == 0 ? Intent.DELETE : Intent.INPUT;
            String json = random.ints(1 + random.nextInt(6), 0, shapes.size())
                    .mapToObj(shape -> shapes.get(shape)
                            .replace("A", "" + random.nextInt(12))
                            .replace("B", "" + random.nextInt(12)))
                    .collect(Collectors.joining());
            List<String> expected = one.send(intent, json, null);
            others.forEach(
                    other -> assertThat(other.send(intent, json, null)).as(json).isEqualTo(expected));
        }

        for (Caller other : others) {
            assertThat(other.all()).hasSizeGreaterThan(20).isEqualTo(one.all());
            assertThat(paged(other)).isEqualTo(one.all());
            List<String> exported = new ArrayList<>();
            for (int shard = 0; shard < other.table.shards(); shard++) {
                other.table
                        .snapshot(shard, Collectors.toList())
                        .forEach(page -> exported.addAll(show(other, page.entries())));
            }
            assertThat(exported).containsExactlyInAnyOrderElementsOf(one.all());
            assertThat(other.table.clear(null).value())
                    .isEqualTo(one.table.size().entries());
        }
    }

    @Test
    void aSearchFindsEachWordInAnyFieldAndCaseOnAllShardsAndCountsThem() {
        Caller streets = open(Sheet.named("streets")
                .key("k", FieldType.INT)
                .data("name", FieldType.STRING)
                .shards(4));
        streets.input(
                "{'k':17,'name':'Hauptstraße'}{'k':1,'name':'7 STRASSE'}{'k':2,'name':'Strasse'}{'k':70,'name':'strasse'}{'k':7,'name':'Weg'}");

        SearchPage first = SearchPage.of(streets.table, " 7  Straße", null, 2);
        SearchPage last =
                SearchPage.of(streets.table, " 7  Straße", first.page().last(), 2);

        assertThat(show(streets, first.page().entries())).containsExactly("1,7 STRASSE", "17,Hauptstraße");
        assertThat(show(streets, last.page().entries())).containsExactly("70,strasse");
        assertThat(List.of(first.total(), last.total())).containsOnly(3L);
        assertThat(SearchPage.of(streets.table, "17haupt", null, 2).total()).isZero();
        assertThat(SearchPage.of(streets.table, " ", null, 2).total()).isEqualTo(5);
    }

    @Test
    void aPreviewChangesNothingAndCountsAsTheReplaceDoesAmongVersionsAndLaterWrites() throws IOException {
        Caller caller = open(Sheet.named("previewed")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .set("version.field", "v")
                .shards(4));
        caller.input("{'k':1,'v':5}{'k':2,'v':5}{'k':3,'v':5}{'k':4,'v':5}");
        caller.send(Intent.DELETE, "{'k':5,'v':5}", null);

        try (Replacement replacement = caller.table.replacement(null)) {
            replacement.begin(Duration.ZERO);
            caller.input("{'k':0,'v':5}");
            List<String> before = caller.all();
            for (int k = 2; k < 156; k++) {
                replacement.add(new StagedEntry(k, 0, Entry.of("" + k, "" + (k == 2 ? 6 : k == 3 ? 5 : 4)), 0));
            }
            ReplacePreview preview = replacement.preview(false);

            assertThat(caller.all()).isEqualTo(before);
            assertThat(preview.examples())
                    .hasSize(102)
                    .startsWith(
                            new Change(ChangeKind.DELETED, Entry.of("1", "5"), null),
                            new Change(ChangeKind.UPDATED, Entry.of("2", "6"), Entry.of("2", "5")));
            assertThat(preview.counts())
                    .isEqualTo(new Replaced(150, 1, 3, 1))
                    .isEqualTo(replacement.finish(false).value());
            assertCrossesTheWire(new Response.WouldReplace(preview));
        }
    }

    private static void assertCrossesTheWire(Response response) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ShardWire.RESPONSE.write(new DataOutputStream(bytes), response);
        assertThat(ShardWire.RESPONSE.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()))))
                .isEqualTo(response);
    }

    private static List<String> paged(Caller caller) {
        Page page = caller.table.page(null, 3);
        List<Entry> entries = new ArrayList<>(page.entries());
        while (page.hasMore()) {
            page = caller.table.page(page.last(), 3);
            entries.addAll(page.entries());
        }
        return show(caller, entries);
    }

    private static List<String> show(Caller caller, List<Entry> entries) {
        return entries.stream().map(entry -> Messages.show(caller.sheet, entry)).toList();
    }

    @Test
    void cachesShareOneBudgetAndAFullOneTakesNoEntryOfAMessage() {
        Caller spread = open(grid("spread").shards(4));
        Caller other = open(grid("other"));
        String message = IntStream.range(0, 40)
                .mapToObj(a -> "{'a':" + a + ",'b':1,'v':1}")
                .collect(Collectors.joining());
        Account ballast = budget.open(BALLAST);
        try {
            ballast.add(budget.roomAlone() - 2500);
            Fault fault = catchThrowableOfType(Rejection.class, () -> spread.input(message))
                    .faults()
                    .get(0);
            assertThat(fault.code()).isEqualTo(Fault.Code.CACHE_FULL);
            assertThat(spread.all()).isEmpty();
            assertThat(catchThrowableOfType(Rejection.class, () -> other.input(message)))
                    .hasMessageContaining("is full");
        } finally {
            ballast.close();
        }
        spread.input(message);
        assertThat(spread.all()).hasSize(40);
    }

    @Test
    void aFullHeapHalfwayLeavesTheIdFreeForAnotherMessage() {
        Caller caller = open(grid("halfway").shards(4));
        String message = IntStream.range(0, 400)
                .mapToObj(a -> "{'a':" + a + ",'b':1,'v':1}")
                .collect(Collectors.joining());
        try (Account ballast = budget.open(BALLAST)) {
            ballast.add(budget.roomAlone() - 20_000);
            assertThatThrownBy(() -> caller.input(message, "id")).hasMessageContaining("is full");
        }

        assertThat(caller.input(message.replace("'v':1", "'v':2"), "id"))
                .hasSize(400)
                .allMatch(row -> row.startsWith("added") && row.endsWith(",2"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "DELETE | {'$all':true}",
                "DELETE | {'a':A,'b':1}",
                "INPUT | {'a':A,'b':1,'$unset':['v']}",
                "INPUT | {'a':A,'b':1,'v':2}"
            })
    void aReplyThatIsTooLargeForAllShardsTogetherChangesNoneAndLeavesTheIdFree(Intent intent, String shape) {
        Caller caller = open(grid("large").shards(8));
        Function<String, String> forAll = each -> IntStream.range(0, each.contains("A") ? 800 : 1)
                .mapToObj(a -> each.replace("A", "" + a))
                .collect(Collectors.joining());
        caller.input(forAll.apply("{'a':A,'b':1,'v':1}"));
        List<String> before = caller.all();
        List<Step> steps =
                Messages.request(caller.sheet, intent, forAll.apply(shape)).steps();
        RequestId id = new RequestId("id", null);

        assertThatThrownBy(() -> caller.table.apply(new Request(steps, new ReplyRoom(30_000, 30_000, 0, false)), id))
                .isInstanceOfSatisfying(
                        Rejection.class, refusal -> assertThat(refusal.code()).isEqualTo(Fault.Code.TOO_LARGE));
        assertThatThrownBy(() -> caller.table.apply(new Request(steps, new ReplyRoom(30_000, 90_000, 0, false)), id))
                .isInstanceOf(MoreRoomNeeded.class);

        assertThat(caller.all()).isEqualTo(before);
        assertThat(caller.input("{'a':1,'b':1,'v':3}", "id")).containsExactly("updated 1,1,3");
    }

    @ParameterizedTest
    @EnumSource(Sheet.Scope.class)
    void aLookupOnTheCallersThreadIsNeverStaleAndNeverSeesHalfAMessage(Sheet.Scope scope) {
        Caller caller = open(grid("racing-" + scope).scope(scope));
        caller.input("{'a':1,'b':1,'v':0}{'a':1,'b':2,'v':0}");
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> {
                    for (int v = 1; v <= 3000; v++) {
                        caller.input("{'a':1,'b':1,'v':" + v + "}{'a':1,'b':2,'v':" + v + "}");
                        assertThat(caller.input("{'a':1,'b':2}")).containsExactly("found 1,2," + v);
                    }
                },
                task -> new Thread(task).start());
        while (!writer.isDone()) {
            List<String> rows = caller.input("{'a':1,'b':1}{'a':1,'b':2}");
            assertThat(rows.get(0)).startsWith("found").isEqualTo(rows.get(1).replace("1,2,", "1,1,"));
        }
        writer.join();
    }
}
