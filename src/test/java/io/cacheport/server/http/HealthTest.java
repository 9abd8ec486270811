package io.cacheport.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.server.Servers;
import java.util.List;
import org.junit.jupiter.api.Test;

class HealthTest {

    @Test
    void aServerIsHealthyOnlyFromItsStartUntilItsStoreIsGone() throws Exception {
        HazelcastInstance store = Servers.loneMember();
        try (Site site = new Site(null)) {
            Web web = site.web;
            site.caches.setHazelcastInstance(store);
            assertThat(web.get("/health").statusCode()).isEqualTo(503);
            assertThat(web.post("/caches/prices/input", "[]").statusCode()).isEqualTo(503);

            site.start();
            assertThat(web.get("/health").statusCode()).isEqualTo(200);

            site.troubles = List.of("The request queues are not being read");
            assertThat(web.get("/health").body()).contains("DOWN", "request queues");
            site.troubles = List.of();

            store.shutdown();
            assertThat(web.get("/health").statusCode()).isEqualTo(503);
            assertThat(web.get("/health").body()).contains("DOWN", "The store can't be reached");
            assertThat(web.post("/caches/prices/lookup", "{\"sku\":\"A\"}").statusCode())
                    .isEqualTo(503);
            assertThat(web.get("/caches").statusCode()).isEqualTo(503);
            assertThat(web.get("/caches/prices/export").statusCode()).isEqualTo(503);
            assertThat(web.get("/metrics").body()).contains("cacheport_size{cache=\"prices\"} NaN");
        } finally {
            store.shutdown();
        }
    }
}
