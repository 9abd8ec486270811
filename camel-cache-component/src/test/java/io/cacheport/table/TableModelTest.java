package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.table.RequestBuilder.Intent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Holds the table against {@link Model}, through failed messages, indexes that come and go, a backup and a move. */
class TableModelTest {
    private static final List<String> FIELDS = List.of("a", "b", "c", "x", "y");

    @Property(tries = 120, seed = "20270101")
    void theTableDoesWhatTheModelDoes(
            @ForAll Remove remove,
            @ForAll @IntRange(min = 1, max = 40) int threshold,
            @ForAll boolean merge,
            @ForAll boolean afterWrite,
            @ForAll boolean afterAccess,
            @ForAll long seed) {
        Model.Rules rules = new Model.Rules(threshold, remove, merge, afterWrite ? 40 : 0, afterAccess ? 25 : 0);
        Random random = new Random(seed);
        Sheet sheet = sheet(rules);
        Model model = new Model(rules);
        Table table = new Table(sheet);
        Table backup = new Table(sheet);
        List<String> departed = new ArrayList<>();

        for (long now = 0; now < 150; now += random.nextInt(4)) {
            model.expire(now);
            boolean deletes = random.nextInt(6) == 0;
            StringBuilder json = new StringBuilder();
            List<String> expected = new ArrayList<>();
            for (int entries = 1 + random.nextInt(8); entries > 0; entries--) {
                Integer[] given = given(random, deletes);
                boolean unset = !deletes && given[3] != null && given[4] == null && random.nextBoolean();
                json.append(json(given, unset));
                expected.addAll(deletes ? model.delete(given) : model.input(given, unset, now));
            }
            Request request = Messages.request(sheet, deletes ? Intent.DELETE : Intent.INPUT, json.toString());

            if (random.nextInt(3) == 0) {
                table.indexes().build(random.nextInt(7));
            } else if (random.nextInt(6) == 0) {
                table.indexes().dropOne();
            }
            failAtLastRow(table, request, now);
            Outcome outcome = table.apply(request, now, now, Table.GrowthLimit.NONE);
            departed.addAll(Messages.show(sheet, Change.departures(outcome.changes())));

            assertThat(Messages.show(sheet, outcome.rows())).as("%s", json).isEqualTo(expected);
            assertThat(backup.replay(outcome.changes(), now)).isEqualTo(outcome.changes());
            for (Table each : List.of(table, backup)) {
                assertThat(each.size(now)).isEqualTo(model.byKey().size());
                assertThat(show(sheet, each.snapshot(now))).isEqualTo(model.byAge());
                assertThat(walk(each, now)).isEqualTo(model.byKey());
            }
            table = random.nextInt(10) == 0 ? copy(random.nextBoolean() ? table : backup) : table;
        }
        model.expire(Integer.MAX_VALUE);
        departed.addAll(Messages.show(sheet, Change.departures(table.sweep(Integer.MAX_VALUE))));
        assertThat(departed).containsExactlyInAnyOrderElementsOf(model.departed);
    }

    /** Gives the request one byte too little for its reply, which a copy of the table has measured. */
    private static void failAtLastRow(Table table, Request request, long now) {
        long reply = copy(table).apply(request, now, now, Table.GrowthLimit.NONE).rows().stream()
                .mapToLong(row -> row.entry().size() + Limits.HEAP_BYTES_PER_ENTRY)
                .sum();
        Request cramped = new Request(request.steps(), new ReplyRoom(reply - 1, reply, 0, false));
        assertThatThrownBy(() -> table.apply(cramped, now, now, Table.GrowthLimit.NONE))
                .isInstanceOf(MoreRoomNeeded.class);
    }

    private static Integer[] given(Random random, boolean deletes) {
        Integer[] given = new Integer[FIELDS.size()];
        boolean fullKey = random.nextInt(4) > 0;
        for (int i = 0; i < given.length; i++) {
            boolean has =
                    i < Model.KEYS ? fullKey || random.nextInt(3) > 0 : fullKey && !deletes && random.nextBoolean();
            given[i] = has ? random.nextInt(4) * 7 - 7 : null;
        }
        return given;
    }

    private static String json(Integer[] given, boolean unset) {
        StringJoiner members = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int i = 0; i < given.length; i++) {
            if (given[i] != null) {
                members.add("'" + FIELDS.get(i) + "':" + given[i]);
            }
        }
        return members.length() == 0
                ? "{'$all':true}"
                : members.add(unset ? "'$unset':['y']" : "'$match':true").toString();
    }

    private static Sheet sheet(Model.Rules rules) {
        SheetBuilder sheet = Sheet.named("model")
                .threshold(rules.threshold(), rules.remove())
                .update(rules.merge() ? Sheet.Update.MERGE : Sheet.Update.REPLACE);
        FIELDS.subList(0, Model.KEYS).forEach(name -> sheet.key(name, FieldType.INT));
        FIELDS.subList(Model.KEYS, FIELDS.size()).forEach(name -> sheet.data(name, FieldType.INT));
        if (rules.afterWrite() > 0) {
            sheet.expireAfterWrite(Duration.ofMillis(rules.afterWrite()));
        }
        if (rules.afterAccess() > 0) {
            sheet.expireAfterAccess(Duration.ofMillis(rules.afterAccess()));
        }
        return sheet.build();
    }

    private static List<String> show(Sheet sheet, List<Entry> entries) {
        return entries.stream().map(entry -> Messages.show(sheet, entry)).toList();
    }

    private static List<String> walk(Table table, long now) {
        Page page = table.page(null, 7, now);
        List<Entry> entries = new ArrayList<>(page.entries());
        while (page.hasMore()) {
            page = table.page(page.last(), 7, now);
            entries.addAll(page.entries());
        }
        return show(table.sheet(), entries);
    }

    private static Table copy(Table table) {
        Table copy = new Table(table.sheet());
        table.forEach(copy::restore);
        copy.endRestore();
        return copy;
    }
}
