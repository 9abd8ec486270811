package io.cacheport.camel;

import static io.cacheport.camel.Routes.PRICES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.Hazelcast;
import io.cacheport.engine.Counter;
import io.cacheport.store.Members;
import io.cacheport.store.StoreException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Route;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.support.RoutePolicySupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest {
    private static final String ADD = "{'sku':'A','region':'EU','price':9.50}";

    @Test
    void aComponentWithNoClusterStartsNoHazelcastAndItsEntriesEndWithIt() {
        var before = Hazelcast.getAllHazelcastInstances();
        try (Routes routes = new Routes(PRICES)) {
            routes.ask("cache:prices", ADD);
            assertThat(routes.size("prices")).isEqualTo(1);

            assertThat(Hazelcast.getAllHazelcastInstances()).isEqualTo(before);

            routes.component.stop();

            routes.component.start();
            assertThat(routes.ask("cache:prices", "{'$all':true}")).isEqualTo("[]");
        }
    }

    @Test
    void aSheetThatWasEditedWhileTheComponentWasStoppedTakesOver(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("prices.json"), PRICES.toJson());
        try (Routes routes = new Routes()) {
            routes.component.setSheets("file:" + file);
            routes.component.stop();
            routes.component.start();

            routes.component.stop();
            Files.writeString(file, PRICES.toJson().replace("stock", "left"));
            routes.component.start();

            assertThat(routes.ask("cache:prices", "{'sku':'A','region':'EU','left':1}"))
                    .contains("added");
        }
    }

    @Test
    void aGivenMemberIsNeitherStoppedNorClearedAndItsLossIsAFailure() {
        try (Members members = new Members(1)) {
            try (Routes routes = new Routes(members.get(0), none -> {}, PRICES)) {
                routes.ask("cache:prices", ADD);
            }
            try (Routes routes = new Routes(
                    members.get(0), on -> on.from("cache:prices:error").stop(), PRICES)) {
                assertThat(routes.size("prices")).isEqualTo(1);

                members.get(0).getLifecycleService().terminate();
                assertThatThrownBy(() -> routes.ask("cache:prices", ADD)).isInstanceOf(StoreException.class);
            }
        }
    }

    @Test
    void theOneHazelcastBeanHoldsTheCachesUnlessAPropertySaysOtherwise() throws Exception {
        try (Members members = new Members(1)) {
            List<String> actions = new ArrayList<>();
            for (String autowired : List.of("true", "true", "false")) {
                try (DefaultCamelContext context = new DefaultCamelContext()) {
                    context.getRegistry().bind("member", members.get(0));
                    context.getPropertiesComponent()
                            .addInitialProperty("camel.component.cache.autowired-enabled", autowired);
                    RouteBuilder.addRoutes(
                            context,
                            on -> on.from("direct:in").to("cache:colours?sheet=classpath:sheets/colours.json"));
                    context.start();
                    actions.add(context.createProducerTemplate()
                            .requestBody("direct:in", Map.of("name", "red", "rgb", "f00"), CacheReply.class)
                            .get(0)
                            .action()
                            .toString());
                }
            }
            assertThat(actions).containsExactly("added", "updated", "added");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRouteThatIsAddedAgainBringsItsSheetsNewFieldAndKeepsTheEntries(boolean sharesEndpoint, @TempDir Path folder)
            throws Exception {
        Path file = Files.writeString(folder.resolve("prices.json"), PRICES.toJson());
        String uri = "cache:prices?sheet=file:" + file;
        LambdaRouteBuilder route = on -> on.from("direct:in").routeId("in").to(uri);
        try (Routes routes = new Routes(route)) {
            if (sharesEndpoint) {
                routes.add(on -> on.from("direct:other").to(uri));
            }
            routes.ask("direct:in", ADD);
            routes.context.getRouteController().stopRoute("in");
            routes.context.removeRoute("in");
            Files.writeString(
                    file,
                    PRICES.toJson()
                            .replace(
                                    "{\"name\":\"price\"",
                                    "{\"name\":\"note\",\"type\":\"string\"},{\"name\":\"price\""));

            routes.add(route);

            assertThat(routes.ask("direct:in", "{'sku':'A','region':'EU','note':'new'}"))
                    .contains("'note':'new','price':9.50");
            assertThat(routes.component.cache("prices").count(Counter.ADDS)).isEqualTo(1);
            assertThatThrownBy(() -> routes.component.addSheet(PRICES))
                    .hasMessageContaining("leaving out \"note\" would delete");
        }
    }

    @Test
    void anOutputRouteMissesNothingThatIsSentWhileRoutesStart() {
        List<String> output = new CopyOnWriteArrayList<>();
        RoutePolicySupport sendsAtOnce = new RoutePolicySupport() {
            @Override
            public void onStart(Route route) {
                route.getCamelContext().createProducerTemplate().sendBody("cache:prices", Routes.json(ADD));
            }
        };
        new Routes(
                        routes -> {
                            routes.from("direct:early").routePolicy(sendsAtOnce).stop();
                            routes.from("cache:prices:output").process(exchange -> output.add("started"));
                            routes.from("cache:prices:output")
                                    .autoStartup(false)
                                    .process(exchange -> output.add("not started"));
                        },
                        PRICES)
                .close();
        assertThat(output).containsExactly("started");
    }

    @Test
    void yamlRoutesFindTheComponentAndAFolderOfSheets() throws Exception {
        try (DefaultCamelContext context = new DefaultCamelContext()) {
            context.getComponent("cache", CacheComponent.class).setSheets("classpath:sheets");
            PluginHelper.getRoutesLoader(context).loadRoutes(ResourceHelper.fromString("routes.yaml", """
                    - from:
                        uri: direct:in
                        steps:
                          - to:
                              uri: cache
                              parameters: {name: colours, port: input, onReject: throw}
                    """));
            context.start();
            assertThat(context.createProducerTemplate()
                            .requestBody("direct:in", Routes.json("{'name':'red','rgb':'f00'}")))
                    .isEqualTo(Routes.json("[{'index':0,'action':'added','entry':{'name':'red','rgb':'f00'}}]"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSchemaAndHiddenFilesInAFolderAreNoSheets(boolean isOnClassPath, @TempDir Path root) throws IOException {
        Path folder = Files.createDirectory(root.resolve("tables"));
        Files.writeString(folder.resolve("prices.json"), PRICES.toJson());
        Files.writeString(folder.resolve("._prices.json"), "");
        Files.copy(Path.of("../cps-schemas/cache.schema.json"), folder.resolve("cache.schema.json"));
        try (URLClassLoader classPath =
                        new URLClassLoader(new URL[] {root.toUri().toURL()});
                DefaultCamelContext context = new DefaultCamelContext()) {
            context.setApplicationContextClassLoader(classPath);
            PluginHelper.getPackageScanResourceResolver(context).addClassLoader(classPath);

            assertThat(SheetFiles.read(context, isOnClassPath ? "classpath:tables" : "file:" + folder))
                    .containsExactly(PRICES);
        }
    }
}
