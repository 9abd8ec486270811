package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

/** Needs neither Kafka nor a database. */
@SpringBootTest({"shop.payments=direct:payments", "camel.component.cache.persist=false", "camel.component.cache.join="})
class BalancesTest {
    @Autowired
    ProducerTemplate camel;

    @Autowired
    Balances balances;

    @Test
    void paymentsAddUpAndABadOneIsLeftOut() {
        camel.sendBody("direct:payments", "{\"account\": \"ann\", \"amount\": 10.10}");
        camel.sendBody("direct:payments", "{\"account\": \"ann\", \"amount\": \"ten\"}");
        camel.sendBody("direct:payments", "{\"account\": \"ann\", \"amount\": 0.20}");

        assertThat(balances.total("ann")).isEqualTo("10.30");
        assertThat(balances.total("bob")).isZero();
    }
}
