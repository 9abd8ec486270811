package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdempotentRepositoryTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageIsTakenOnceAndAgainOnlyAfterItHasFailed(boolean eager) {
        List<String> taken = new ArrayList<>();
        AtomicBoolean failing = new AtomicBoolean(true);
        try (Routes routes = new Routes(
                on -> on.from("direct:in")
                        .errorHandler(on.noErrorHandler())
                        .idempotentConsumer(on.body(), new CacheIdempotentRepository("seen"))
                        .eager(eager)
                        .process(exchange -> {
                            if (failing.getAndSet(false)) {
                                throw new IllegalStateException("down");
                            }
                            taken.add(exchange.getMessage().getBody(String.class));
                        }),
                Sheet.named("seen").key("id", FieldType.STRING).build())) {
            for (String id : List.of("a", "a", "b", "a", "b")) {
                routes.send("direct:in", id, Map.of(CacheConstants.REQUEST_ID, id));
            }

            assertThat(taken).containsExactly("a", "b");
            assertThat(routes.size("seen")).isEqualTo(2);
        }
    }

    @Test
    void aCacheWithAnotherKeyStopsStartUp() {
        try (Routes routes = new Routes(Routes.PRICES)) {
            assertThatThrownBy(() -> routes.add(on -> on.from("direct:in")
                            .idempotentConsumer(on.body(), new CacheIdempotentRepository("prices"))
                            .log("once")))
                    .hasStackTraceContaining("key is one string");
        }
    }
}
