package io.cacheport.simulation;

import io.cacheport.shard.Call;
import io.cacheport.shard.Command;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Messages;
import io.cacheport.table.request.Intent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The members' copies of one table, as they stand after the latest event. Looking at them changes nothing. */
final class Copies {
    private static final Call MEASURE = new Call(new Command.Measure());

    /** A copy as it stands, with the total of each account. */
    record Copy(Member member, Shard shard, Position position, Map<String, Long> totals) {}

    private final SimulatedCluster cluster;
    private final String key;
    private final Command readAll;
    private List<Copy> all = List.of();
    private List<Copy> serving = List.of();
    private long latestTerm;

    Copies(SimulatedCluster cluster, Sheet sheet) {
        this(cluster, sheet, shardOf(sheet));
    }

    /** Looks at one of several shards. */
    Copies(SimulatedCluster cluster, Sheet sheet, String key) {
        this.cluster = cluster;
        this.key = key;
        this.readAll = new Command.Apply(Messages.request(sheet, Intent.LOOKUP, "{'$all':true}"), false);
    }

    static String shardOf(Sheet sheet) {
        return sheet.name() + "/0";
    }

    /** Looks at the copies again. */
    void refresh() {
        List<Copy> before = all;
        all = new ArrayList<>();
        serving = new ArrayList<>();
        for (Member member : cluster.members()) {
            Shard shard = member.copies.get(key);
            if (shard != null) {
                Copy copy = read(member, shard, before);
                all.add(copy);
                if (member.owns(key) && shard.run(MEASURE, member.host) instanceof Response.Measured) {
                    serving.add(copy);
                    latestTerm = Math.max(latestTerm, copy.position.term());
                }
            }
        }
    }

    private Copy read(Member member, Shard shard, List<Copy> before) {
        Position position = shard.position();
        for (Copy copy : before) {
            if (copy.shard.equals(shard) && copy.position.equals(position)) {
                return copy;
            }
        }
        ShardEnvironment anyTerm = new ShardEnvironment(member.host.budget(), true, member.host.clock());
        long epoch = ((Response.Described) shard.run(new Call(new Command.Describe()), anyTerm)).epoch();
        Map<String, Long> totals = new TreeMap<>();
        // A copy with an overdue part of a transaction answers no lookup.
        if (shard.run(new Call(readAll, epoch, null), anyTerm) instanceof Response.Found found) {
            found.rows().forEach(row -> totals.put(row.entry().text(0), totalOf(row.entry())));
        }
        return new Copy(member, shard, position, totals);
    }

    /** Returns the copies of owners and backups, on every side of a split. */
    List<Copy> all() {
        return all;
    }

    /** Returns the copies that would answer a call. A paused member counts as if it woke now. */
    List<Copy> serving() {
        return serving;
    }

    /** Returns the copy that serves the latest term that any has served, or null if it no longer does. */
    Copy servingLatestTerm() {
        for (Copy copy : serving) {
            if (copy.position.term() == latestTerm) {
                return copy;
            }
        }
        return null;
    }

    /** Whether a copy serves, and the only other is in the same term. */
    boolean isBackedUp() {
        return serving.size() == 1
                && all.size() == 2
                && all.get(0).position.term() == all.get(1).position.term();
    }

    static long totalOf(Entry entry) {
        return entry.has(2) ? Long.parseLong(entry.text(2)) : 0;
    }
}
