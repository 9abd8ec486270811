package io.cacheport.simulation;

import io.cacheport.shard.ShardEnvironment;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.CacheTable;
import io.cacheport.store.Deployment;
import io.cacheport.store.Retries;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.TransportFactory;
import io.cacheport.time.BackgroundTasks;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;

/** One life of a server: the product's own clients, journals, replicas and term keepers, on a fake member. */
final class Server {
    final Member member;
    final BackgroundTasks tasks;
    final TransportFactory transports;

    private final Scheduler scheduler;
    private final Map<String, CacheTable> tables = new HashMap<>();

    Server(Scheduler scheduler, Network network, Member member, DataSource database) {
        this.scheduler = scheduler;
        this.member = member;
        this.tasks = new SimulatedTasks(scheduler, member.machine);
        SimulatedLink link = new SimulatedLink(scheduler, network, member);
        this.transports = new TransportFactory(
                new Deployment.Clustered(link, new Retries(link, member.host.clock(), scheduler.random)),
                new ShardEnvironment(member.host.budget(), true, member.host.clock()));
        transports.equip(tasks, database);
    }

    /** Opens a table, and tries again for as long as that fails, as a supervisor would start the server again. */
    TableClient open(Sheet sheet) {
        while (!succeeds(() -> {
            CacheTable table = transports.table(sheet);
            table.start(departed -> {}, next -> {});
            tables.put(sheet.name(), table);
        })) {
            scheduler.sleep(Duration.ofSeconds(1));
        }
        return table(sheet);
    }

    /** Returns null if the table is not open yet. */
    TableClient table(Sheet sheet) {
        return tables.containsKey(sheet.name()) ? cacheTable(sheet).client() : null;
    }

    CacheTable cacheTable(Sheet sheet) {
        return tables.get(sheet.name());
    }

    /** Makes a call, and returns false if the store has failed it. A fault may do that at any time, but may lose no data. */
    static boolean succeeds(Runnable call) {
        try {
            call.run();
            return true;
        } catch (StoreException e) {
            if (e.kind() == StoreException.Kind.DATA_LOST) {
                throw e;
            }
            return false;
        }
    }
}
