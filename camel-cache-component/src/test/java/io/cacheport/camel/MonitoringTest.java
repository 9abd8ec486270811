package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.Members;
import java.lang.management.ManagementFactory;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckHelper;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Test;

class MonitoringTest {

    @Test
    void theHealthCheckSaysWhyTheCachesAreNotReady() {
        try (Members members = new Members(1);
                Routes routes = new Routes(members.get(0), builder -> {}, Routes.PRICES)) {
            HazelcastInstance member = members.get(0);
            HealthCheck check = HealthCheckHelper.getHealthCheck(routes.context, "cache");
            assertThat(check.isReadiness()).isTrue();
            assertThat(check.call().getState()).isEqualTo(HealthCheck.State.UP);

            member.getLifecycleService().terminate();

            assertThat(check.call().getState()).isEqualTo(HealthCheck.State.DOWN);
            assertThat(check.call().getMessage()).contains("The store can't be reached: Hazelcast has shut down");
        }
    }

    @Test
    void anEndpointShowsItsCacheInJmx() throws Exception {
        CamelContext context = new DefaultCamelContext();
        try {
            context.addComponent("cache", new CacheComponent().addSheet(Routes.PRICES));
            RouteBuilder.addRoutes(context, routes -> routes.from("direct:in").to("cache:prices"));
            context.start();

            context.createProducerTemplate()
                    .sendBody(
                            "direct:in", Routes.json("[{'sku':'A','region':'EU','stock':1},{'sku':'A'},{'sku':'B'}]"));

            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            ObjectName endpoint = new ObjectName("org.apache.camel:context=" + context.getManagementName()
                    + ",type=endpoints,name=\"cache://prices\"");
            for (String attribute : new String[] {"Size", "Adds", "Hits", "Misses"}) {
                assertThat(server.getAttribute(endpoint, attribute))
                        .as(attribute)
                        .isEqualTo(1L);
            }
            assertThat((Long) server.getAttribute(endpoint, "Bytes")).isPositive();
        } finally {
            context.stop();
        }
    }
}
