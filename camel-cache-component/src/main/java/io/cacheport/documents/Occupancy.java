package io.cacheport.documents;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import com.hazelcast.map.LocalMapStats;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import io.cacheport.store.HeapBudget;
import io.cacheport.table.Wire;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What one member's share of a map, backups included, takes of the heap budget. */
final class Occupancy {
    private static final int BYTES_PER_ENTRY = 160;

    private final HeapBudget.Account account = HeapBudget.open(this);
    private long bytes;

    static Occupancy of(HazelcastInstance member, String map) {
        return (Occupancy) member.getUserContext().computeIfAbsent(map, unused -> {
            Occupancy occupancy = new Occupancy();
            member.getLifecycleService().addLifecycleListener(event -> {
                if (event.getState() == LifecycleState.SHUTDOWN) {
                    occupancy.account.close();
                }
            });
            return occupancy;
        });
    }

    static long weight(String key, byte @Nullable [] value) {
        return value == null ? 0 : (long) BYTES_PER_ENTRY + key.length() + value.length;
    }

    /** Returns what it takes after the change. */
    synchronized long add(long growth) {
        bytes = Math.max(bytes + growth, 0);
        account.set(bytes);
        return bytes;
    }

    /** Corrects a member's accounts for the entries that have moved to or from it, which no {@link Swap} sees. */
    @SuppressWarnings("NullAway.Init") // Hazelcast calls the empty constructor, then readData and setHazelcastInstance
    static final class Recount implements Callable<Boolean>, DataSerializable, HazelcastInstanceAware {
        private List<String> maps;
        private HazelcastInstance member;

        Recount() {}

        Recount(List<String> maps) {
            this.maps = maps;
        }

        @Override
        public Boolean call() {
            for (String map : maps) {
                if (member.getConfig().findMapConfig(map).isStatisticsEnabled()) {
                    Occupancy occupancy = of(member, map);
                    long before = occupancy.add(0);
                    LocalMapStats held = member.getMap(map).getLocalMapStats();
                    occupancy.add(held.getOwnedEntryMemoryCost() + held.getBackupEntryMemoryCost() - before);
                }
            }
            return true;
        }

        @Override
        public void setHazelcastInstance(HazelcastInstance member) {
            this.member = member;
        }

        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            Wire.writeList(out, maps, Wire::writeText);
        }

        @Override
        public void readData(ObjectDataInput in) throws IOException {
            maps = Wire.readList(in, Wire::readText);
        }
    }
}
