package io.cacheport.store.hazelcast;

import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MergePolicyConfig;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.shard.codec.Codec;
import io.cacheport.store.ShardMerge;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says what one of our maps needs, and asks a member whether its configuration gives that. A user's {@code default} or
 * wildcard entry can add a time to live or change the format, and Hazelcast then ignores ours silently. That the check
 * arrives at all shows that the member has our classes.
 */
public final class MapCheck extends MemberTask<String> implements Callable<MapCheck.Reply> {
    public static final String SHARDS = "cacheport.shards";

    /** The prefix of a map of chunks. The cache's name follows it. */
    public static final String CHUNKS = "cacheport.chunks.";

    /**
     * What a member says of a map.
     *
     * @param faults what is wrong with the map's configuration, or empty
     * @param configName the name or pattern of that configuration
     * @param protection its split-brain protection, if any
     * @param liveFault what {@link #faultOfLiveMap} returns
     */
    record Finding(
            String faults,
            String configName,
            @Nullable String protection,
            @Nullable String liveFault) {
        static final Finding NONE = new Finding("", "", null, null);

        static final Codec<Finding> CODEC = Codec.<Finding>of(
                        (out, finding) -> {
                            Codec.TEXT.write(out, finding.faults);
                            Codec.TEXT.write(out, finding.configName);
                            Codec.TEXT.writeOptional(out, finding.protection);
                            Codec.TEXT.writeOptional(out, finding.liveFault);
                        },
                        in -> new Finding(
                                Codec.TEXT.read(in),
                                Codec.TEXT.read(in),
                                Codec.TEXT.readOptional(in),
                                Codec.TEXT.readOptional(in)))
                .versioned();
    }

    MapCheck() {
        this(null);
    }

    MapCheck(@Nullable String map) {
        super(Codec.TEXT.versioned(), map);
    }

    /** Returns the configuration of a map, or of a pattern of maps. */
    public static MapConfig needed(String map) {
        return new MapConfig(map)
                .setBackupCount(1)
                .setInMemoryFormat(map.equals(SHARDS) ? InMemoryFormat.OBJECT : InMemoryFormat.BINARY)
                .setMergePolicyConfig(new MergePolicyConfig().setPolicy(ShardMerge.class.getName()));
    }

    @Override
    public Reply call() {
        MapConfig actual = member().getConfig().findMapConfig(value());
        return new Reply(new Finding(
                faults(value(), actual),
                actual.getName(),
                actual.getSplitBrainProtectionName(),
                faultOfLiveMap(member(), value())));
    }

    /** Returns what is wrong with a map as a member has made and guards it, and the mend; or null if nothing is. */
    static @Nullable String faultOfLiveMap(HazelcastInstance member, String map) {
        MapConfig live = HazelcastInternals.liveConfig(member, map);
        String wrong = live == null ? "" : faults(map, live);
        return wrong.isEmpty()
                ? SplitGuard.faultOf(member)
                : "Hazelcast member " + member.getCluster().getLocalMember().getAddress() + " has made map " + map
                        + " with " + wrong
                        + ", as happens when members restart under a client. Put the settings of the cacheport maps in the members' own configuration and restart them;"
                        + " or stop the clients, restart the members, and start the clients again";
    }

    private static String faults(String map, MapConfig actual) {
        InMemoryFormat format = needed(map).getInMemoryFormat();
        Map<String, Boolean> faults = new LinkedHashMap<>();
        faults.put("an in-memory format other than " + format, actual.getInMemoryFormat() != format);
        faults.put(
                "another merge policy",
                !actual.getMergePolicyConfig().getPolicy().equals(ShardMerge.class.getName()));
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
        return faults.keySet().stream().filter(faults::get).collect(Collectors.joining(" and "));
    }

    static final class Reply extends Encoded<Finding> {
        Reply() {
            this(null);
        }

        Reply(@Nullable Finding finding) {
            super(Finding.CODEC, finding);
        }
    }
}
