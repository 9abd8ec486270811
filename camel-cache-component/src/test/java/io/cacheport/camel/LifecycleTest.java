package io.cacheport.camel;

import static io.cacheport.camel.Routes.PRICES;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.Hazelcast;
import org.junit.jupiter.api.Test;

class LifecycleTest {
    @Test
    void stoppingEndsThePrivateMemberAndItsEntries() {
        var before = Hazelcast.getAllHazelcastInstances();
        try (Routes routes = new Routes(PRICES)) {
            routes.ask("cache:prices", "{'sku':'A','region':'EU','price':9.50}");
            assertThat(routes.ask("cache:prices", "{'sku':'A'}"))
                    .isEqualTo("[{'index':0,'action':'found','entry':{'sku':'A','region':'EU','price':9.50}}]");

            routes.component.stop();
            assertThat(Hazelcast.getAllHazelcastInstances()).isEqualTo(before);

            routes.component.start();
            assertThat(routes.ask("cache:prices?onReject=throw", "{'$all':true}"))
                    .isEqualTo("[]");
        }
    }
}
