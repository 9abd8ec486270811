package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.table.RequestBuilder.Intent;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Holds the table against {@link Model}, through failed messages and through being sent to another member. */
class TableModelTest {
    private static final List<String> FIELDS = List.of("a", "b", "c", "x", "y");

    @Property(tries = 120, seed = "20270101")
    void theTableDoesWhatTheModelDoes(
            @ForAll Remove remove,
            @ForAll @IntRange(min = 1, max = 40) int threshold,
            @ForAll boolean merge,
            @ForAll boolean afterWrite,
            @ForAll boolean afterAccess,
            @ForAll long seed)
            throws IOException {
        Model.Rules rules = new Model.Rules(threshold, remove, merge, afterWrite ? 40 : 0, afterAccess ? 25 : 0);
        Random random = new Random(seed);
        Sheet sheet = sheet(rules);
        Model model = new Model(rules);
        Table table = new Table(sheet);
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

            failAtLastRow(table, request, now);
            Outcome outcome = table.apply(request, now, Long.MAX_VALUE);
            departed.addAll(Messages.show(sheet, outcome.departed()));

            assertThat(Messages.show(sheet, outcome.rows())).as("%s", json).isEqualTo(expected);
            assertThat(table.size(now)).isEqualTo(model.byKey().size());
            assertThat(walk(table, Page.ByAge.START, now)).isEqualTo(model.byAge());
            assertThat(walk(table, Page.ByKey.START, now)).isEqualTo(model.byKey());
            table = random.nextInt(10) == 0 ? copy(table) : table;
        }

        model.expire(Integer.MAX_VALUE);
        departed.addAll(Messages.show(sheet, table.sweep(Integer.MAX_VALUE).departed()));
        assertThat(departed).containsExactlyInAnyOrderElementsOf(model.departed);
    }

    /** Gives the request one byte too little for its reply, which a copy of the table has measured. */
    private static void failAtLastRow(Table table, Request request, long now) throws IOException {
        long reply = copy(table).apply(request, now, Long.MAX_VALUE).rows().stream()
                .mapToLong(row -> row.entry().size())
                .sum();
        if (reply > 0) {
            assertThatThrownBy(() ->
                            table.apply(new Request(request.steps(), new ReplyRoom(reply - 1, 0)), now, Long.MAX_VALUE))
                    .isInstanceOf(Rejection.class);
        }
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

    private static List<String> walk(Table table, Page.Place start, long now) {
        List<String> entries = new ArrayList<>();
        for (Page.Place place = start; place != null; ) {
            Page page = table.page(place, 7, now);
            page.entries().forEach(entry -> entries.add(Messages.show(table.sheet(), entry)));
            place = page.next();
        }
        return entries;
    }

    private static Table copy(Table table) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        table.write(new DataOutputStream(bytes));
        return Table.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
    }
}
