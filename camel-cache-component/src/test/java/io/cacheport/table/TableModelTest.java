package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.store.LoneStore;
import io.cacheport.store.Store;
import io.cacheport.store.TableClient;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.request.Intent;
import io.cacheport.time.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Holds the table against {@link Model}, through failed messages, indexes that come and go, a backup and a move. */
class TableModelTest {
    private static final List<String> FIELDS = List.of("a", "b", "c", "x", "y");

    private static final FakeClock clock = new FakeClock(0);
    private static Store store;

    @BeforeContainer
    static void openStore() {
        store = new LoneStore(MemoryBudget.ofJvm(), clock);
    }

    @AfterContainer
    static void closeStore() {
        store.close();
    }

    @Property(tries = 300, seed = "20270101")
    void theTableDoesWhatTheModelDoes(
            @ForAll Remove remove, @ForAll @IntRange(min = 1, max = 40) int threshold, @ForAll long seed) {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        Model.Rules rules = new Model.Rules(
                threshold,
                remove,
                random.nextBoolean(),
                random.nextBoolean() ? 40 * Model.TICK : 0,
                random.nextBoolean() ? 25 * Model.TICK : 0,
                random.nextInt(3) == 0 ? 50 * Model.TICK : 0,
                random.nextInt(3) == 0,
                random.nextBoolean() ? null : List.of(Matching.Kind.values()).get(random.nextInt(3)),
                random.nextBoolean(),
                random.nextInt(3) == 0,
                random.nextInt(3) == 0,
                random.nextInt(3) == 0);
        Sheet sheet = builder(rules).build();
        Model model = new Model(rules);
        Table table = new Table(sheet);
        Table backup = new Table(sheet);
        List<String> departed = new ArrayList<>();

        for (long now = 0; now < 150 * Model.TICK; now += (long) random.nextInt(4) * Model.TICK) {
            Model before = model.copy();
            model.expire(now);
            Intent intent = random.nextInt(6) == 0 ? Intent.DELETE : random.nextInt(4) == 0 ? Intent.PUT : Intent.INPUT;
            StringBuilder json = new StringBuilder();
            List<String> expected = new ArrayList<>();
            Model.Refusal refusal = null;
            model.leastUsed = lastEvicted(table, intent, json, now);
            try {
                for (int entries = 1 + random.nextInt(8); entries > 0; entries--) {
                    expected.addAll(addEntry(json, intent, model, rules, random, now));
                }
            } catch (Model.Refusal e) {
                refusal = e;
            }
            Request request = Messages.request(sheet, intent, json.toString());
            if (random.nextInt(3) == 0) {
                table.indexes().build(random.nextInt(7));
            } else if (random.nextInt(6) == 0) {
                table.indexes().dropOne();
            }
            if (refusal != null) {
                assertThat(codeOf(table, request, now)).as("%s", json).isEqualTo(refusal.getMessage());
                model = before;
                continue;
            }
            failAtLastRow(table, request, now);
            Outcome outcome;
            if (request.writes() || Table.lookupsChange(sheet, false) || random.nextBoolean()) {
                outcome = table.apply(request, now, Table.GrowthLimit.NONE);
            } else {
                // A table that is not followed counts accesses in passing. The backup is given them by a rehearsal.
                List<Change> changes =
                        table.rehearse(request, now, Table.GrowthLimit.NONE).changes();
                outcome = new Outcome(table.look(request, now), changes);
                table.sweep(now);
            }
            departed.addAll(Messages.show(sheet, Change.departures(outcome.changes())));

            assertThat(Messages.show(sheet, outcome.rows())).as("%s", json).isEqualTo(expected);
            assertThat(backup.replay(outcome.changes(), now)).isEqualTo(outcome.changes());
            for (Table each : List.of(table, backup)) {
                assertThat(each.size(now)).isEqualTo(model.byKey().size());
                assertThat(show(sheet, each.snapshot(now).entries())).isEqualTo(model.byAge());
                assertThat(walk(each, now)).isEqualTo(model.byKey());
            }
            table = random.nextInt(10) == 0 ? copy(random.nextBoolean() ? table : backup) : table;
        }
        model.expire(Integer.MAX_VALUE);
        departed.addAll(Messages.show(sheet, Change.departures(table.sweep(Integer.MAX_VALUE))));
        assertThat(departed).containsExactlyInAnyOrderElementsOf(model.departed);
    }

    /** A threshold and a unique index go by one shard's entries, so these tables have neither. */
    @Property(tries = 100, seed = "20270102")
    void aTableOfSeveralShardsDoesWhatTheModelDoes(@ForAll @IntRange(min = 2, max = 9) int shards, @ForAll long seed) {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        Model.Rules rules = new Model.Rules(
                100_000,
                Remove.LEAST_RECENTLY_ADDED,
                random.nextBoolean(),
                random.nextBoolean() ? 40 * Model.TICK : 0,
                0,
                random.nextInt(3) == 0 ? 50 * Model.TICK : 0,
                random.nextInt(3) == 0,
                random.nextBoolean() ? null : List.of(Matching.Kind.values()).get(random.nextInt(3)),
                random.nextBoolean(),
                random.nextInt(3) == 0,
                random.nextInt(3) == 0,
                false);
        SheetBuilder builder = builder(rules).shards(shards);
        String[] shardBy = FIELDS.stream()
                .limit(Model.KEYS)
                .filter(field -> random.nextInt(4) == 0)
                .toArray(String[]::new);
        Sheet sheet = (shardBy.length == 0 ? builder : builder.shardBy(shardBy)).build();
        Model model = new Model(rules);
        TableClient table = store.open(sheet, departed -> {});
        long start = clock.millis();

        for (long now = 0; now < 150 * Model.TICK; now = clock.millis() - start) {
            Model before = model.copy();
            model.expire(now);
            Intent intent = random.nextInt(6) == 0 ? Intent.DELETE : random.nextInt(4) == 0 ? Intent.PUT : Intent.INPUT;
            StringBuilder json = new StringBuilder();
            List<String> expected = new ArrayList<>();
            try {
                for (int entries = 1 + random.nextInt(8); entries > 0; entries--) {
                    expected.addAll(addEntry(json, intent, model, rules, random, now));
                }
            } catch (Model.Refusal e) {
                expected = List.of(e.getMessage());
                model = before;
                model.expire(now);
            }
            Request request = Messages.request(sheet, intent, json.toString());
            RequestId id = random.nextBoolean() ? null : new RequestId("id " + random.nextLong(), null);
            for (int sendings = id == null || !request.writes() ? 1 : 2; sendings > 0; sendings--) {
                assertThat(answerOf(table, sheet, request, id)).as("%s", json).isEqualTo(expected);
            }
            assertThat(show(sheet, table.page(null, 1000).entries())).isEqualTo(model.byKey());
            clock.pause(Duration.ofMillis((long) random.nextInt(4) * Model.TICK));
        }
        table.close();
    }

    /** Rehearses a message as far as it has been written. If a rehearsal left a trace, the next one would choose otherwise. */
    private static Supplier<String> lastEvicted(Table table, Intent intent, StringBuilder json, long now) {
        return () -> table
                .rehearse(Messages.request(table.sheet(), intent, json.toString()), now, Table.GrowthLimit.NONE)
                .changes()
                .stream()
                .filter(change -> change.kind() == ChangeKind.EVICTED)
                .map(change -> Messages.show(table.sheet(), change.entry()))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private static List<String> answerOf(TableClient table, Sheet sheet, Request request, RequestId id) {
        try {
            return Messages.show(sheet, table.apply(request, id).rows());
        } catch (Rejection e) {
            return List.of(e.code().toString());
        }
    }

    /** Gives the request one byte too little for its reply, which a rehearsal has measured. */
    private static void failAtLastRow(Table table, Request request, long now) {
        long reply = table.rehearse(request, now, Table.GrowthLimit.NONE).rows().stream()
                .mapToLong(row -> row.entry().size() + HeapEstimates.MESSAGE_ENTRY)
                .sum();
        Request cramped = new Request(request.steps(), new ReplyRoom(reply - 1, reply, 0, false));
        assertThatThrownBy(() -> table.apply(cramped, now, Table.GrowthLimit.NONE))
                .isInstanceOf(MoreRoomNeeded.class);
    }

    private static String codeOf(Table table, Request request, long now) {
        return catchThrowableOfType(Rejection.class, () -> table.apply(request, now, Table.GrowthLimit.NONE))
                .code()
                .toString();
    }

    /** Adds a random entry to a message, and returns what the model answers to it. */
    private static List<String> addEntry(
            StringBuilder json, Intent intent, Model model, Model.Rules rules, Random random, long now) {
        boolean fullKey = intent == Intent.PUT || random.nextInt(4) > 0;
        List<Integer> given = Arrays.asList(new Integer[FIELDS.size()]);
        for (int i = 0; i < Model.KEYS; i++) {
            given.set(
                    i,
                    fullKey || random.nextInt(3) > 0
                            ? (i == Model.C ? random.nextInt(5) : random.nextInt(3) * 7 - 7)
                            : null);
        }
        boolean deletes = intent == Intent.DELETE || (intent == Intent.PUT && random.nextInt(5) == 0);
        boolean writes = !deletes && Model.hasFullKey(given) && (intent == Intent.PUT || random.nextInt(3) > 0);
        boolean where = !Model.hasFullKey(given) && random.nextBoolean();
        boolean changesOne = writes || (deletes && Model.hasFullKey(given));
        boolean hasX = where || (changesOne && (random.nextBoolean() || (writes && rules.versioned())));
        given.set(Model.X, hasX ? (int) (rules.versioned() ? now / (20 * Model.TICK) : 0) + random.nextInt(4) : null);
        given.set(
                Model.Y,
                writes && (random.nextBoolean() || (!hasX && intent == Intent.INPUT))
                        ? random.nextInt(rules.guarded() ? 60 : 6)
                        : null);
        if (rules.match() == Matching.Kind.FLOOR && given.get(Model.Y) != null && random.nextInt(10) > 0) {
            given.set(Model.Y, Math.max(given.get(Model.Y), given.get(Model.C)));
        }
        Model.Extras extras = new Model.Extras(
                writes && given.get(Model.Y) == null && random.nextBoolean(),
                changesOne && random.nextInt(12) == 0
                        ? List.<Object>of("absent", "present", 1).get(random.nextInt(3))
                        : null,
                writes && random.nextInt(4) == 0 ? (1 + random.nextInt(60)) * Model.TICK : 0);
        json.append(json(given, extras, intent, deletes, where, model));
        return writes
                ? model.write(given, extras, now)
                : deletes ? model.delete(given, extras, now) : model.find(given, now);
    }

    private static String json(
            List<Integer> given, Model.Extras extras, Intent intent, boolean deletes, boolean where, Model model) {
        StringJoiner members = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int i = 0; i < given.size(); i++) {
            String member =
                    given.get(i) == null ? null : "'" + FIELDS.get(i) + "':'" + model.text(i, given.get(i)) + "'";
            if (member != null) {
                members.add(where && i == Model.X ? "'$where':{" + member + "}" : member);
            }
        }
        if (members.length() == 0) {
            return "{'$all':true}";
        }
        if (extras.unsetsY()) {
            members.add(intent == Intent.PUT ? "'y':null" : "'$unset':['y']");
        }
        if (extras.condition() != null) {
            members.add("'$if':"
                    + (extras.condition() instanceof Integer x ? "{'x':" + x + "}" : "'" + extras.condition() + "'"));
        }
        if (extras.ttl() > 0) {
            members.add("'$ttl':'" + Duration.ofMillis(extras.ttl()) + "'");
        }
        return members.add(intent == Intent.PUT ? "'$delete':" + deletes : "'$match':true")
                .toString();
    }

    private static SheetBuilder builder(Model.Rules rules) {
        SheetBuilder sheet = Sheet.named("model")
                .threshold(rules.threshold(), rules.remove())
                .update(rules.merge() ? Sheet.Update.MERGE : Sheet.Update.REPLACE);
        for (String name : List.of("a", "b")) {
            sheet.key(name, rules.wildcards() ? FieldType.STRING : FieldType.INT);
            if (rules.wildcards()) {
                sheet.match(Matching.Kind.WILDCARD);
            }
        }
        sheet.key(
                "c",
                rules.match() == Matching.Kind.PREFIX
                        ? FieldType.STRING
                        : rules.match() == Matching.Kind.NETWORK ? FieldType.IP : FieldType.INT);
        if (rules.match() != null) {
            sheet.match(rules.match());
        }
        if (rules.match() == Matching.Kind.FLOOR && rules.through()) {
            sheet.through("y");
        } else if (rules.match() == Matching.Kind.FLOOR) {
            sheet.until("y");
        }
        sheet.data("x", FieldType.INT).index().data("y", FieldType.INT);
        if (rules.guarded()) {
            sheet.unique().check("x == null || y == null || x + y != 7", "seven");
        }
        if (rules.versioned()) {
            sheet.version("x").set("version.rememberDeletes", Duration.ofMillis(Model.DELETES_REMEMBERED));
        }
        if (rules.afterWrite() > 0) {
            sheet.expireAfterWrite(Duration.ofMillis(rules.afterWrite()));
        }
        if (rules.afterAccess() > 0) {
            sheet.expireAfterAccess(Duration.ofMillis(rules.afterAccess()));
        }
        if (rules.afterAdd() > 0) {
            sheet.expireAfterAdd(Duration.ofMillis(rules.afterAdd()));
        }
        if (rules.livesByY()) {
            sheet.expireField("y");
        }
        return sheet;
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
        for (TablePart part : table.parts(true).keySet()) {
            Contents.Frozen frozen = table.parts(true).get(part).freeze();
            int each = frozen.timesPerEntry();
            for (int entry = 0; entry < frozen.entries().size(); entry++) {
                copy.parts(true)
                        .get(part)
                        .restore(
                                Entry.ofPacked(frozen.entries().get(entry)),
                                Arrays.copyOfRange(frozen.times(), entry * each, (entry + 1) * each));
            }
            copy.parts(true).get(part).endRestore();
        }
        return copy;
    }
}
