package io.cacheport.store;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.table.Messages;
import io.cacheport.table.request.Intent;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One server's view of a stored table. */
final class Caller {
    final Sheet sheet;
    final TableClient table;
    final List<String> departed = new CopyOnWriteArrayList<>();

    Caller(HazelcastInstance hazelcast, SheetBuilder sheet) {
        this(HazelcastStore.on(hazelcast, MemoryBudget.ofJvm(), Clock.SYSTEM), sheet);
    }

    Caller(Store store, SheetBuilder builder) {
        Sheet built = builder.build();
        sheet = built;
        table = store.open(built, rows -> departed.addAll(Messages.show(built, rows)));
    }

    List<String> send(Intent intent, String json, RequestId id) {
        return Messages.show(
                sheet, table.apply(Messages.request(sheet, intent, json), id).rows());
    }

    List<String> input(String json) {
        return send(Intent.INPUT, json, null);
    }

    List<String> input(String json, String id) {
        return send(Intent.INPUT, json, new RequestId(id, null));
    }

    List<String> all() {
        return input("{'$all':true}").stream()
                .map(row -> row.substring("found ".length()))
                .toList();
    }
}
