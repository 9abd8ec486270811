package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.engine.DeliveryGroup;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.Sheet;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plays a queue's reader that dies before each commit, so that every group comes a second time. */
class DeliveryGroupTest {
    private static final String FIELDS = """
        "fields": [{"name": "a", "type": "int", "key": true}, {"name": "b", "type": "int", "key": true%s},
          {"name": "v", "type": "int", "index": true}, {"name": "text", "type": "string"}]""";

    private record Sent(String id, String body, String reply) {}

    private final List<Sent> open = new ArrayList<>();
    private Routes routes;
    private int groups;

    private static Sheet sheet(String settings, String ofKey) {
        return Sheet.parse("{\"name\": \"t\", " + settings + FIELDS.formatted(ofKey) + "}");
    }

    static Stream<Sheet> sheets() {
        return Stream.of(
                sheet("", ""),
                sheet("\"shards\": 16,", ""),
                sheet("\"threshold\": {\"entries\": 20},", ""),
                sheet("", ", \"match\": \"floor\""));
    }

    private String send(String id, String body, DeliveryGroup group) {
        Exchange exchange = routes.context.getEndpoint("cache:t").createExchange();
        new TransportContext(MemoryBudget.ofJvm().newReservation())
                .inGroup(group)
                .attachTo(exchange);
        exchange.getMessage().setHeader(CacheConstants.REQUEST_QUEUE, "queue");
        exchange.getMessage().setHeader(CacheConstants.REQUEST_ID, id);
        exchange.getMessage().setBody(Routes.json(body));
        routes.template.send("cache:t", exchange);
        assertThat(exchange.getException()).isNull();
        return exchange.getMessage().getBody(String.class);
    }

    private void deliverAgain() {
        for (Sent sent : open) {
            assertThat(send(sent.id, sent.body, null))
                    .as("the second reply to message " + sent.id)
                    .isEqualTo(sent.reply);
        }
        open.clear();
        groups++;
    }

    private void play(Sheet sheet, int messages, IntFunction<String> body) {
        try (Routes started = new Routes(sheet)) {
            routes = started;
            DeliveryGroup group = new DeliveryGroup(sheet, this::deliverAgain);
            for (int id = 0; id < messages; id++) {
                String message = body.apply(id);
                open.add(new Sent("" + id, message, send("" + id, message, group)));
                if (group.isFull()) {
                    deliverAgain();
                    group.clear();
                }
            }
            deliverAgain();
        }
    }

    @ParameterizedTest
    @MethodSource("sheets")
    void messageThatComesAgainSeesNoWriteThatFollowedIt(Sheet sheet) {
        Random random = new Random(1);
        play(sheet, 1500, id -> {
            String key = "'a':" + random.nextInt(6) + ",'b':" + random.nextInt(8);
            return switch (random.nextInt(40)) {
                case 0 -> "{'a':" + random.nextInt(6) + "}";
                case 1 -> "{'$where':{'v':" + random.nextInt(3) + "}}";
                case 2 -> "{" + key + "}{'a':1,'b':1,'v':1}";
                default -> random.nextBoolean() ? "{" + key + "}" : "{" + key + ",'v':" + random.nextInt(3) + "}";
            };
        });
        assertThat(groups).isBetween(50, 500);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 16})
    void groupEndsBeforeItsRepliesAreForgotten(int shards) {
        play(
                sheet("\"shards\": " + shards + ",", ""),
                300,
                id -> "{'a':1,'b':1,'text':'" + "x".repeat(id % 50 == 49 ? 900_000 : id * 50) + "'}");
        assertThat(groups).isBetween(2, 150);
    }

    @Test
    void writesToOtherKeysShareAGroupWithLookups() {
        play(sheet("", ""), 200, id -> id % 2 == 0 ? "{'a':1,'b':" + id + "}" : "{'a':2,'b':" + id + ",'v':1}");
        assertThat(groups).isOne();
    }
}
