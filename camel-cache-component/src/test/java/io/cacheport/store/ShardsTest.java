package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Messages;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.RequestBuilder.Intent;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same table gives the same answers however it is stored. */
class ShardsTest {
    @AutoClose
    private static final Store store = Store.onPrivateMember();

    private static SheetBuilder grid(String name) {
        return Sheet.named(name)
                .key("a", FieldType.INT)
                .key("b", FieldType.DECIMAL)
                .data("v", FieldType.INT);
    }

    @Test
    void eightShardsAndANodesOwnTableAnswerAsOneShardDoes() {
        Caller one = new Caller(store, grid("one"));
        List<Caller> others = List.of(
                new Caller(store, grid("eight").shards(8)),
                new Caller(store, grid("node").scope(Sheet.Scope.NODE)));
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
            other.table.oldestFirst().forEachRemaining(page -> exported.addAll(show(other, page)));
            assertThat(exported).containsExactlyInAnyOrderElementsOf(one.all());
            assertThat(other.table.clear(null)).isEqualTo(one.table.size().entries());
        }
    }

    private static List<String> paged(Caller caller) {
        List<String> entries = new ArrayList<>();
        for (Page.Place place = Page.ByKey.START; place instanceof Page.ByKey byKey; ) {
            Page page = caller.table.page(byKey, 3);
            entries.addAll(show(caller, page.entries()));
            place = page.next();
        }
        return entries;
    }

    private static List<String> show(Caller caller, List<Entry> entries) {
        return entries.stream().map(entry -> Messages.show(caller.sheet, entry)).toList();
    }

    @Test
    void cachesShareOneBudgetAndAFullOneSaysWhichEntriesWentIn() {
        Caller spread = new Caller(store, grid("spread").shards(4));
        Caller other = new Caller(store, grid("other"));
        String message = IntStream.range(0, 40)
                .mapToObj(a -> "{'a':" + a + ",'b':1,'v':1}")
                .collect(Collectors.joining());
        HeapBudget.reclaim(false);
        HeapBudget.Account ballast = HeapBudget.open(this);
        try {
            ballast.set(HeapBudget.room(true) - 2500);
            Fault fault = catchThrowableOfType(Rejection.class, () -> spread.input(message))
                    .faults()
                    .get(0);
            assertThat(fault.code()).isEqualTo(Fault.Code.CACHE_FULL);
            assertThat(fault.reason())
                    .contains(spread.all().size() + " entries went in: "
                            + spread.all().get(0).split(",", 2)[0]);
            assertThat(catchThrowableOfType(Rejection.class, () -> other.input(message)))
                    .hasMessageContaining("is full");
        } finally {
            ballast.close();
        }
        spread.input(message);
        assertThat(spread.all()).hasSize(40);
    }

    @ParameterizedTest
    @EnumSource(Sheet.Scope.class)
    void aLookupOnTheCallersThreadIsNeverStaleAndNeverSeesHalfAMessage(Sheet.Scope scope) {
        Caller caller = new Caller(store, grid("racing-" + scope).scope(scope));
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
