package io.cacheport.camel;

import static io.cacheport.camel.Routes.PRICES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.console.DevConsole;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.spring.spi.ApplicationContextBeanRepository;
import org.apache.camel.support.DefaultRegistry;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.util.json.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** What the component takes from the application around it, and gives to it. */
class ApplicationTest {
    private static final String ADD = "{'sku':'A','region':'EU','stock':1}";
    private static final Sheet NAMES = persistent("names");

    @TempDir
    Path folder;

    private static Sheet persistent(String name) {
        return Sheet.named(name)
                .key("id", FieldType.STRING)
                .data("name", FieldType.STRING)
                .persist()
                .build();
    }

    private static Consumer<CamelContext> property(String key, String value) {
        return context -> context.getPropertiesComponent().addInitialProperty("camel.component.cache." + key, value);
    }

    private Consumer<CamelContext> database(String name) {
        return context -> context.getRegistry().bind(name, Routes.sqlite(folder.resolve(name)));
    }

    private static Consumer<CamelContext> spring(Consumer<GenericApplicationContext> setUp) {
        return context -> {
            GenericApplicationContext spring = new GenericApplicationContext();
            setUp.accept(spring);
            spring.refresh();
            context.getCamelContextExtension()
                    .setRegistry(new DefaultRegistry(new ApplicationContextBeanRepository(spring)));
        };
    }

    private static Consumer<CamelContext> springProperty(String name) {
        return spring(spring ->
                spring.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", Map.of(name, ""))));
    }

    @Test
    void theOneDataSourceKeepsThePersistentTables() {
        try (Routes routes = Routes.with(database("shop"), NAMES)) {
            routes.ask("cache:names", "{'id':'1','name':'Ann'}");
        }
        try (Routes routes = Routes.with(database("shop"), NAMES)) {
            assertThat(routes.export("names")).contains("Ann");
        }
    }

    @Test
    void theDataSourceIsLeftAloneWhileNoSheetIsPersistent() {
        try (Routes routes = Routes.with(database("shop"), PRICES)) {
            assertThat(routes.ask("cache:prices", ADD)).contains("added");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void ofTwoDataSourcesNeitherIsGuessed() {
        assertThatThrownBy(() -> Routes.with(database("shop").andThen(database("other")), NAMES))
                .hasStackTraceContaining("set the component's option dataSource");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#tables", "#bean:tables", "tables"})
    void aNamedDataSourceWinsOverThePrimaryOne(String reference) {
        Consumer<CamelContext> beans = spring(spring -> List.of("shop", "tables")
                .forEach(name -> spring.registerBean(
                        name,
                        DataSource.class,
                        () -> Routes.sqlite(folder.resolve(name)),
                        bean -> bean.setPrimary(name.equals("shop")))));

        Routes.with(beans.andThen(property("data-source", reference)), NAMES).close();

        assertThat(folder.resolve("tables")).exists();
        assertThat(folder.resolve("shop")).doesNotExist();
    }

    @Test
    void withoutPersistNoCacheReachesTheDatabase() {
        try (Routes routes = Routes.with(database("shop").andThen(property("persist", "false")), NAMES)) {
            routes.ask("cache:names", "{'id':'1','name':'Ann'}");
            routes.component.putInForce(NAMES);
            routes.component.preview(persistent("later"));
            routes.component.addSheet(persistent("later"));

            assertThat(routes.export("names")).contains("Ann");
            assertThat(routes.ask("cache:later", "{'id':'1','name':'Bob'}")).contains("added");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"camel.component.cache.jion, join", "CAMEL_COMPONENT_CACHE_SERVR_ID, server-id"})
    void aMisspeltSpringPropertyStopsTheStart(String name, String meant) {
        assertThatThrownBy(() -> Routes.with(springProperty(name), PRICES))
                .hasStackTraceContaining(
                        name + " is no option of the cache component; did you mean \"" + meant + "\"?");
    }

    @Test
    void aListInYamlIsToldToBecomeOneText() {
        assertThatThrownBy(() -> Routes.with(springProperty("camel.component.cache.sheets[0]"), PRICES))
                .hasStackTraceContaining("camel.component.cache.sheets[0] is part of a list; give one text");
    }

    @Test
    void inSpringTheCachesStartWithTheApplicationThoughNoRouteNamesThem() throws Exception {
        Path sheet = Files.writeString(folder.resolve("prices.json"), PRICES.toJson());
        MeterRegistry meters = new SimpleMeterRegistry();
        try (DefaultCamelContext context = new DefaultCamelContext()) {
            springProperty("camel.component.cache.sheets")
                    .andThen(property("sheets", "file:" + sheet))
                    .accept(context);
            context.getRegistry().bind("meters", meters);

            context.start();

            assertThat(meters.find("cacheport.size").gauges()).hasSize(1);
        }
    }

    @Test
    void aMisspeltSpringPropertyStopsTheStartThoughNoRouteNamesACache() throws Exception {
        try (DefaultCamelContext context = new DefaultCamelContext()) {
            springProperty("camel.component.cache.sheet").accept(context);

            assertThatThrownBy(context::start).hasStackTraceContaining("did you mean \"sheets\"?");
        }
    }

    @Test
    void aComponentUnderAnotherNameGetsNoTwin() throws Exception {
        try (DefaultCamelContext context = new DefaultCamelContext()) {
            springProperty("camel.component.cache.sheets").accept(context);
            context.getRegistry().bind("tables", new CacheComponent());

            context.start();

            assertThat(context.hasComponent("cache")).isNull();
        }
    }

    @Test
    void aUnitTestNeedOnlyEmptyJoinToStartNoCluster() {
        Consumer<CamelContext> deployed =
                property("cluster-host", "127.0.0.1").andThen(property("cluster-port", "5701"));

        try (Routes routes =
                Routes.with(deployed.andThen(property("persist", "false")).andThen(property("join", "")), PRICES)) {
            assertThat(routes.ask("cache:prices", ADD)).contains("added");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"camel.component.cache.serverId", "CAMEL_COMPONENT_CACHE_SERVER_ID", "camel.component.cache2.x"})
    void springsOtherSpellingsAndOtherComponentsAreNoMistake(String name) {
        try (Routes routes = Routes.with(springProperty(name), PRICES)) {
            assertThat(routes.ask("cache:prices", ADD)).contains("added");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "persist, flase, be true or false",
        "cluster-port, 57o1, be a number",
        "data-source, #absent, name a bean of type DataSource"
    })
    void aPropertyWithAWrongValueStopsTheStart(String key, String value, String needed) {
        assertThatThrownBy(() -> Routes.with(property(key, value), PRICES))
                .hasStackTraceContaining(
                        "camel.component.cache." + key + " must " + needed + ", but is \"" + value + "\"");
    }

    @Test
    void aCacheHasMetersInTheApplicationsRegistryWhileItRuns() {
        MeterRegistry meters = new SimpleMeterRegistry();
        meters.counter("cache.gets", "cache", "prices");
        try (Routes routes = Routes.with(context -> context.getRegistry().bind("meters", meters), PRICES)) {
            routes.ask("cache:prices", ADD);
            assertThat(meters.get("cacheport.size")
                            .tag("cache", "prices")
                            .gauge()
                            .value())
                    .isEqualTo(1);
            assertThat(meters.get("cacheport.adds").functionCounter().count()).isEqualTo(1);
            assertThat(meters.get("cacheport.latency").timer().count()).isEqualTo(1);

            routes.component.addSheet(NAMES.inMemory());
            assertThat(meters.find("cacheport.size").gauges()).hasSize(2);
            routes.component.removeCache("names");
            assertThat(meters.find("cacheport.size").gauges()).hasSize(1);
        }
        assertThat(meters.getMeters())
                .extracting(meter -> meter.getId().getName())
                .containsExactly("cache.gets");
    }

    @Test
    void theDevConsoleShowsEachCachesStatus() {
        try (Routes routes = new Routes(PRICES)) {
            routes.ask("cache:prices", ADD);
            DevConsole console =
                    PluginHelper.getDevConsoleResolver(routes.context).resolveDevConsole("cache");

            assertThat(((JsonObject) console.call(DevConsole.MediaType.JSON)).toJson())
                    .contains("\"name\":\"prices\"", "\"size\":1", "\"adds\":1");
            assertThat((String) console.call(DevConsole.MediaType.TEXT)).contains("\"size\" : 1");
        }
    }
}
