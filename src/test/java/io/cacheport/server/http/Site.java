package io.cacheport.server.http;

import io.cacheport.camel.CacheComponent;
import io.cacheport.server.access.Users;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.jms.ErrorQueues;
import io.cacheport.server.jms.RetryTokens;
import io.cacheport.server.jms.SigningKeys;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;

/** The API over real caches, in a context of its own, with no broker behind it. */
final class Site implements AutoCloseable {
    static final Sheet PRICES = Sheet.parse("""
            {"name": "prices", "fields": [
              {"name": "sku", "type": "string", "key": true}, {"name": "region", "type": "string", "key": true},
              {"name": "price", "type": "decimal"}, {"name": "stock", "type": "int"}],
             "threshold": {"entries": 100000}}""");
    static final Sheet TOTALS = Sheet.parse("""
            {"name": "totals", "loader": "log:load?level=OFF&maxChars=1234", "fields": [
              {"name": "account", "type": "string", "key": true}, {"name": "amount", "type": "decimal"},
              {"name": "total", "type": "decimal", "compute": "COALESCE(_cacheValue, 0) + amount"}]}""");

    static final Sheet FILES = Sheet.parse("{\"name\": \"files\", \"kind\": \"documents\"}");

    final CamelContext camel = new DefaultCamelContext();
    final CacheComponent caches = new CacheComponent().addSheet(PRICES).addSheet(TOTALS);
    final Web web;
    volatile List<String> troubles = List.of();
    private final HttpApi api;
    private final BrokerClient noBroker = new BrokerClient("vm://999", Clock.SYSTEM);

    Site(Users users) throws Exception {
        api = new HttpApi(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), users, null, Clock.SYSTEM);
        camel.addComponent("cache", caches);
        api.serve(
                camel,
                new PortClient(camel, Clock.SYSTEM),
                new ErrorQueues(noBroker, new RetryTokens(new SigningKeys(Path.of("target"), null))),
                new FollowedSheets(
                        caches, List.of(), List.of(), caches::preview, caches::addSheet, caches::removeCache),
                () -> troubles);
        web = Web.at(api.port());
    }

    Site start() {
        camel.start();
        api.open();
        return this;
    }

    @Override
    public void close() {
        camel.stop();
        api.close();
        noBroker.close();
    }
}
