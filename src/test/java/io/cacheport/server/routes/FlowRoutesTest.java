package io.cacheport.server.routes;

import static io.cacheport.server.routes.Example.await;
import static io.cacheport.server.routes.Example.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Client;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples that put a cache in a flow of messages or files. */
@Tag("slow")
class FlowRoutesTest {
    @TempDir
    Path folder;

    @Test
    void pricesAreAnsweredOnOneQueueAndRejectedOnAnother() throws Exception {
        try (Example prices = new Example("prices", folder, Map.of());
                Client client = Client.core(prices.server.brokerUrl())) {
            Message lookup = client.text(json("{'sku':'A'}"));
            lookup.setJMSCorrelationID("question");
            lookup.setJMSReplyTo(client.jms.createQueue("unused"));

            client.send("prices.requests", json("{'sku':'A','region':'EU','prise':1}"));
            client.send("prices.requests", json("{'sku':'A','region':'EU','price':19.90}"));
            client.send("prices.requests", lookup);

            assertThat(client.take("prices.replies").getBody(String.class)).contains("added");
            Message found = client.take("prices.replies");
            assertThat(found.getJMSCorrelationID()).isEqualTo("question");
            assertThat(found.getBody(String.class))
                    .isEqualTo(json("[{'index':0,'action':'found','entry':{'sku':'A','region':'EU','price':19.90}}]"));
            Message rejected = client.take("prices.rejected");
            assertThat(rejected.getBody(String.class)).isEqualTo(json("{'sku':'A','region':'EU','prise':1}"));
            assertThat(rejected.getStringProperty("errorCode")).isEqualTo("unknown-field");
            assertThat(rejected.getStringProperty("error")).contains("did you mean \"price\"?");
            assertThat(client.count("prices.rejected")).isZero();
        }
    }

    @Test
    void anOrderGetsItsCustomerPricesAndRateOrIsSetAsideUntouched() throws Exception {
        Path samples = Example.folder("orders").resolve("samples");
        try (Example orders = new Example("orders", folder, Map.of("orders.folder", folder.toString()))) {
            assertThat(orders.size("prices")).isEqualTo(4);
            drop("broken.json", "[{");
            for (String name : List.of("order.json", "order.xml", "unknown.json")) {
                drop(name, Files.readString(samples.resolve(name)));
            }

            assertThat(awaitFile("out/order.json")).isEqualToIgnoringWhitespace(json("""
{'order':{'id':1001,'customerId':7,'date':'2027-01-09','lines':[{'product':'A','quantity':12,'price':8.90},
{'product':'B','quantity':1,'price':19.90}],'customer':{'name':'Harbour Tools','currency':'USD'},'rate':1.0850}}"""));
            assertThat(awaitFile("out/order.xml"))
                    .contains(
                            "<price>7.50</price></lines>",
                            "<currency>CHF</currency></customer><rate>0.9405</rate></order>");
            awaitFile("done/unknown.json");
            assertThat(folder.resolve("unknown/unknown.json")).hasSameTextualContentAs(samples.resolve("unknown.json"));
            assertThat(folder.resolve("rejected/broken.json")).hasContent("[{");
        }
    }

    @Test
    void paymentsAreCountedOnceAndAFaultyFileNotAtAll() throws Exception {
        Path obstacle = Files.writeString(folder.resolve("out"), "no folder can be made here");
        try (Example totals = new Example("totals", folder, Map.of("payments.folder", folder.toString()))) {
            drop("faulty.json", json("[{'account':'ann','amount':1},{'account':'ann','amount':'much'}]"));
            drop("payments.json", Files.readString(Example.folder("totals").resolve("samples/payments.json")));
            await().until(() -> totals.size("totals") == 2
                    && totals.server.context().getInflightRepository().size() == 0);

            Files.delete(obstacle);

            assertThat(awaitFile("out/payments.json")).contains("100.00");
            assertThat(totals.ask("totals:lookup", "{'account':'ann'}")).contains("'total':100.00,'count':2");
            assertThat(awaitFile("rejected/faulty.json")).contains("much");
        }
    }

    private void drop(String name, String content) throws IOException {
        Files.move(
                Files.writeString(folder.resolve(name), content),
                Files.createDirectories(folder.resolve("in")).resolve(name));
    }

    private String awaitFile(String name) throws IOException {
        await().until(() -> Files.exists(folder.resolve(name)));
        return Files.readString(folder.resolve(name));
    }
}
