package io.cacheport.camel;

import static org.awaitility.Awaitility.await;

import io.cacheport.engine.Counter;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.testing.TestKafka;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/** A topic of payments of 1 each, and the table that sums them. */
final class PaymentTopic {
    static final TestKafka KAFKA = TestKafka.broker();
    static final String BALANCES = "cache:balances";

    final String topic;

    PaymentTopic(int partitions) {
        topic = KAFKA.newTopic(partitions);
    }

    static SheetBuilder balances() {
        return Sheet.named("balances")
                .key("account", FieldType.INT)
                .data("amount", FieldType.INT)
                .data("last", FieldType.INT)
                .computed("total", FieldType.LONG, "COALESCE(_cacheValue, 0) + amount");
    }

    static String payment(int number) {
        return "{\"account\":1,\"amount\":1,\"last\":" + number + "}";
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    static long total(Routes routes) {
        Long total = routes.template.requestBody(BALANCES + ":get?key=1&field=total", "", Long.class);
        return total == null ? 0 : total;
    }

    static long repeats(Routes routes) {
        return routes.component.cache("balances").count(Counter.REPEATS);
    }

    void send(int count) {
        KAFKA.send(topic, count, PaymentTopic::payment);
    }

    /** Returns the URI of a consumer in a group that is this topic's own. */
    String uri(String group) {
        return KAFKA.uri(topic, group(group));
    }

    String group(String group) {
        return topic + "-" + group;
    }

    long committed(String group) {
        return KAFKA.committed(topic, group(group));
    }

    void awaitCommitted(String group) {
        KAFKA.awaitCommitted(topic, group(group));
    }
}
