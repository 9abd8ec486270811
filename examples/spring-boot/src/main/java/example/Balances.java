package example;

import java.math.BigDecimal;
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
        return camel.requestBody("cache:balances:get?key=${body}&field=total&default=0", account, BigDecimal.class);
    }
}
