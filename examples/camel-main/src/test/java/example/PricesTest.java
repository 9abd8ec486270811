package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.apache.camel.ProducerTemplate;
import org.apache.camel.main.Main;
import org.junit.jupiter.api.Test;

class PricesTest {
    @Test
    void aPriceThatWasSentIsFound() throws Exception {
        Main camel = new Main();
        camel.addOverrideProperty("camel.main.route-filter-exclude-pattern", "sample");
        camel.addOverrideProperty("camel.main.duration-max-messages", "0");
        camel.start();
        try {
            ProducerTemplate routes = camel.getCamelTemplate();
            routes.sendBody("direct:prices", "{\"sku\": \"B\", \"price\": 1.20}");

            assertEquals(
                    "[{\"index\":0,\"action\":\"found\",\"entry\":{\"sku\":\"B\",\"price\":1.20}}]",
                    routes.requestBody("direct:prices", "{\"sku\": \"B\"}", String.class));
        } finally {
            camel.stop();
        }
    }
}
