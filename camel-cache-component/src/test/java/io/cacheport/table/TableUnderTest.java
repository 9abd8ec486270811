package io.cacheport.table;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.sheet.Losses;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.table.request.Intent;
import java.util.ArrayList;
import java.util.List;

/** A table with a clock that the test moves. */
final class TableUnderTest {
    Table table;
    final List<String> departed = new ArrayList<>();
    long now;

    long room = Long.MAX_VALUE;

    TableUnderTest(SheetBuilder sheet) {
        table = new Table(sheet.build());
    }

    /** Goes on with a copy under another sheet, and returns what that would be refused for. */
    List<String> changeTo(SheetBuilder sheet) {
        SheetMigration migration = new SheetMigration(table.sheet(), sheet.build());
        Losses losses = migration.losses();
        NextTable next = new NextTable(migration.offered());
        new Conversion(migration, losses, now)
                .entries(
                        TablePart.ENTRIES,
                        table.parts(false).get(TablePart.ENTRIES).freeze(),
                        (entry, times) -> next.add(
                                TablePart.ENTRIES, new Contents.Frozen(List.of(entry.packed()), times.length, times)));
        next.endAdding();
        table = next.table();
        return losses.refusals();
    }

    List<String> send(Intent intent, String json) {
        Request request = Messages.request(table.sheet(), intent, json);
        Outcome outcome = request.writes() || Table.lookupsChange(table.sheet(), false)
                ? table.apply(request, now, (growth, packed) -> {
                    if (growth > room) {
                        throw new Rejection(Fault.Code.CACHE_FULL, "no room");
                    }
                })
                : new Outcome(table.look(request, now), List.of());
        departed.addAll(Messages.show(table.sheet(), Change.departures(outcome.changes())));
        return Messages.show(table.sheet(), outcome.rows());
    }

    List<String> input(String json) {
        return send(Intent.INPUT, json);
    }

    List<String> put(String json) {
        return send(Intent.PUT, json);
    }

    List<String> delete(String json) {
        return send(Intent.DELETE, json);
    }

    List<String> all() {
        return input("{'$all':true}").stream()
                .map(row -> row.substring("found ".length()))
                .toList();
    }

    List<Fault> faults(Intent intent, String json) {
        return catchThrowableOfType(Rejection.class, () -> send(intent, json)).faults();
    }

    Fault fault(String json) {
        return faults(Intent.INPUT, json).get(0);
    }
}
