package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.Config;
import com.hazelcast.config.DiscoveryStrategyConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.properties.PropertyDefinition;
import com.hazelcast.logging.ILogger;
import com.hazelcast.spi.discovery.AbstractDiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryNode;
import com.hazelcast.spi.discovery.DiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryStrategyFactory;
import com.hazelcast.spi.discovery.SimpleDiscoveryNode;
import io.cacheport.persist.ServerRows;
import io.cacheport.store.roster.DatabaseDecider;
import io.cacheport.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Has one member find its peers in a database, and go by that database's {@link DatabaseDecider}. */
final class DatabaseDiscovery implements DiscoveryStrategyFactory {
    /** Made once the member has its port, which is before it looks for peers. */
    private volatile @Nullable DatabaseDecider decider;

    private DatabaseDiscovery() {}

    static void addTo(Config config, ServerRows rows, Clock clock) {
        DatabaseDiscovery discovery = new DatabaseDiscovery();
        config.setClusterName(rows.clusterName())
                .setProperty("hazelcast.discovery.enabled", "true")
                .setProperty("hazelcast.logging.details.enabled", "false"); // or every line would give the name away
        config.getMemberAttributeConfig()
                .setAttribute(HazelcastSide.SEAT, UUID.randomUUID().toString());
        JoinConfig join = config.getNetworkConfig().getJoin();
        join.getTcpIpConfig().setEnabled(false);
        join.getDiscoveryConfig().addDiscoveryStrategyConfig(new DiscoveryStrategyConfig(discovery));
        HazelcastMembership.decideBy(config, self -> {
            DatabaseDecider made = new DatabaseDecider(self, rows, clock);
            made.announce();
            discovery.decider = made;
            return made;
        });
    }

    @Override
    public Class<? extends DiscoveryStrategy> getDiscoveryStrategyType() {
        return Strategy.class;
    }

    @Override
    @SuppressWarnings("rawtypes") // Hazelcast's signature
    public DiscoveryStrategy newDiscoveryStrategy(
            DiscoveryNode self, ILogger logger, Map<String, Comparable> properties) {
        return new Strategy(logger);
    }

    @Override
    public Collection<PropertyDefinition> getConfigurationProperties() {
        return List.of();
    }

    private final class Strategy extends AbstractDiscoveryStrategy {
        Strategy(ILogger logger) {
            super(logger, Map.of());
        }

        @Override
        public List<DiscoveryNode> discoverNodes() {
            return requireNonNull(decider).addresses().stream()
                    .<DiscoveryNode>map(
                            address -> new SimpleDiscoveryNode(new Address(HazelcastSide.socketOf(address))))
                    .toList();
        }
    }
}
