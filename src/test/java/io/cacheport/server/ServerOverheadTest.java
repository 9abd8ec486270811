package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerOverheadTest {
    private final MemoryBudget budget = new MemoryBudget(512 << 20);
    private final long room = budget.roomAlone();
    private final Sheet prices = Servers.example("prices");

    @Test
    void aCacheThatComesAndGoesLeavesItsQueuesInTheBudgetOnce() {
        try (ServerOverhead overhead = new ServerOverhead(budget, true)) {
            for (int round = 0; round < 3; round++) {
                overhead.admit(prices);
                overhead.release(prices);
            }

            assertThat(room - budget.roomAlone()).isEqualTo(Queues.ports(prices).size() * HeapEstimates.BROKER_QUEUE);
        }
    }

    @Test
    void theQueuesOfACacheThatWasRemovedBeforeTheStartCountToo() {
        try (ServerOverhead overhead = new ServerOverhead(budget, true)) {
            overhead.admit(prices);
            long withPrices = budget.roomAlone();

            overhead.admitQueues(List.of("cache.prices.input", "cache.gone.input"));

            assertThat(withPrices - budget.roomAlone()).isEqualTo(HeapEstimates.BROKER_QUEUE);
        }
    }
}
