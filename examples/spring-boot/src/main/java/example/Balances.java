package example;

import io.cacheport.camel.CacheReply;
import io.cacheport.camel.CacheRow;
import io.cacheport.table.Action;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.camel.ProducerTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Answers with an account's total, whichever instance has counted its payments. */
@RestController
class Balances {
    private final ProducerTemplate camel;

    Balances(ProducerTemplate camel) {
        this.camel = camel;
    }

    @GetMapping("/balances/{account}")
    BigDecimal total(@PathVariable String account) {
        CacheRow row = camel.requestBody("cache:balances", Map.of("account", account), CacheReply.class)
                .get(0);
        return row.action() == Action.FOUND ? (BigDecimal) row.entry().get("total") : BigDecimal.ZERO;
    }
}
