package io.cacheport.store;

import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MergePolicyConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import io.cacheport.table.Wire;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/**
 * Says what one of our maps needs, and asks a member whether its configuration gives that. A user's {@code default} or
 * wildcard entry can add a time to live or change the format, and Hazelcast then ignores ours without a word. That the
 * check arrives at all shows that the member has our classes.
 */
@SuppressWarnings("NullAway.Init") // Hazelcast calls the empty constructor, then readData and setHazelcastInstance
final class MapCheck implements Callable<String[]>, DataSerializable, HazelcastInstanceAware {
    static final String SHARDS = "cacheport.shards";

    private String map;
    private HazelcastInstance member;

    MapCheck() {}

    MapCheck(String map) {
        this.map = map;
    }

    /** Returns the configuration of a map, or of a pattern of maps. */
    static MapConfig needed(String map) {
        MapConfig config = new MapConfig(map).setBackupCount(1);
        return map.equals(SHARDS)
                ? config.setInMemoryFormat(InMemoryFormat.OBJECT)
                        .setMergePolicyConfig(new MergePolicyConfig().setPolicy(ShardMerge.class.getName()))
                : config;
    }

    /** Returns what is wrong, the name of the entry that says so, and its split-brain protection; each may be empty. */
    @Override
    public String[] call() {
        MapConfig actual = member.getConfig().findMapConfig(map);
        InMemoryFormat format = needed(map).getInMemoryFormat();
        Map<String, Boolean> faults = new LinkedHashMap<>();
        faults.put("an in-memory format other than " + format, actual.getInMemoryFormat() != format);
        faults.put("a time to live", actual.getTimeToLiveSeconds() != 0);
        faults.put("a maximum idle time", actual.getMaxIdleSeconds() != 0);
        faults.put("eviction", actual.getEvictionConfig().getEvictionPolicy() != EvictionPolicy.NONE);
        faults.put("no synchronous backup", actual.getBackupCount() < 1);
        faults.put("reads from backups", actual.isReadBackupData());
        faults.put("a near cache", actual.isNearCacheEnabled());
        faults.put("a map store", actual.getMapStoreConfig().isEnabled());
        faults.put("an index", !actual.getIndexConfigs().isEmpty());
        faults.put("a listener", !actual.getEntryListenerConfigs().isEmpty());
        faults.put("an event journal", actual.getEventJournalConfig().isEnabled());
        String wrong = faults.keySet().stream().filter(faults::get).collect(Collectors.joining(" and "));
        return new String[] {wrong, actual.getName(), Objects.toString(actual.getSplitBrainProtectionName(), "")};
    }

    @Override
    public void setHazelcastInstance(HazelcastInstance member) {
        this.member = member;
    }

    @Override
    public void writeData(ObjectDataOutput out) throws IOException {
        Wire.writeText(out, map);
    }

    @Override
    public void readData(ObjectDataInput in) throws IOException {
        map = Wire.readText(in);
    }
}
