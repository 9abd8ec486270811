package io.cacheport.camel;

import static org.apache.camel.builder.Builder.body;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.testing.TestKafka;
import java.io.IOException;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.model.ProcessorDefinition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A group reads payments of 1, 2 and 4, and its handler takes back what fails with the 2. Another group replays them. */
@Tag("slow")
class KafkaUndoTest {
    private final TestKafka kafka = TestKafka.broker();

    @AutoClose
    private final Payments payments = new Payments();

    private static List<Message> records(Exchange exchange) {
        return exchange.getMessage().getBody() instanceof List<?> batch
                ? batch.stream().map(record -> ((Exchange) record).getMessage()).toList()
                : List.of(exchange.getMessage());
    }

    private void read(String topic, String group, String shape, boolean fails) throws Exception {
        payments.add(on -> {
            on.errorHandler(on.defaultErrorHandler());
            on.onException(IOException.class)
                    .handled(true)
                    .process(exchange -> records(exchange)
                            .forEach(record -> record.setBody(
                                    record.getBody(String.class).replace("\"amount\":", "\"amount\":-"))))
                    .to("cache:totals?undo=true");
            ProcessorDefinition<?> route = on.from(
                            kafka.uri(topic, group) + (shape.equals("record") ? "" : "&batching=true&maxPollRecords=3"))
                    .routeId("pay");
            if (shape.equals("splitBatch")) {
                route = route.split(body())
                        .setBody(exchange -> exchange.getMessage()
                                .getBody(Exchange.class)
                                .getMessage()
                                .getBody());
            }
            route.to("cache:totals?toVariable=reply").process(exchange -> {
                if (fails
                        && records(exchange).stream()
                                .anyMatch(record -> record.getBody(String.class).contains("2"))) {
                    throw new IOException("The route was told to fail");
                }
            });
        });
        kafka.awaitCommitted(topic, group);
        payments.removeRoutes();
    }

    @ParameterizedTest
    @CsvSource({"record,5", "splitBatch,5", "batch,0"})
    void aReplayAppliesWhatWasTakenBackAndNothingElse(String shape, int afterFailure) throws Exception {
        String topic = kafka.newTopic(1);
        List.of(1, 2, 4).forEach(amount -> kafka.send(topic, "a", Payments.of(amount)));

        read(topic, topic + "-first", shape, true);
        assertThat(payments.total()).isEqualTo(afterFailure);

        read(topic, topic + "-second", shape, false);
        assertThat(payments.total()).isEqualTo(7);
    }
}
