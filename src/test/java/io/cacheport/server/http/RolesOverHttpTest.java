package io.cacheport.server.http;

import static io.cacheport.server.http.Web.header;
import static io.cacheport.server.http.Web.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Reservation;
import io.cacheport.server.access.Logins;
import io.cacheport.server.access.Role;
import io.cacheport.server.access.Users;
import io.cacheport.server.access.UsersFile;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import io.cacheport.value.Words;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolesOverHttpTest {
    private static Site site;
    private static Web web;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Path users = Logins.write(folder.resolve("users"));
        Logins.add(users, "clerk", "none", "prices=write");
        Logins.add(users, "owner", "read", "totals=admin");
        Logins.add(users, "barred", "admin", "totals=none", "prices=read");
        site = new Site(new Users(new UsersFile(users), Clock.SYSTEM));
        RouteBuilder.addRoutes(
                site.camel,
                routes -> routes.from("platform-http:/own")
                        .routeId("own")
                        .setBody(exchange -> "got " + exchange.getMessage().getBody(String.class) + " "
                                + exchange.getMessage().getHeader("Authorization")));
        web = site.start().web;
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void aLargeBodyForAUsersOwnRouteIsRefusedWhileOthersHoldTheHeap() {
        String body = "x".repeat(2 << 20);
        MemoryBudget budget = site.caches.budget();
        try (Reservation all = budget.newReservation()) {
            assertThat(all.growTo(budget.mostToReserve() - (1 << 20))).isTrue();
            assertThat(web.as("write").post("/own", body).statusCode()).isEqualTo(503);
        }
        assertThat(web.as("write").post("/own", body).statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            GET,    /caches,                 read
            GET,    /caches/prices/entries,  read
            GET,    /caches/prices/export,   read
            GET,    /metrics,                read
            POST,   /caches/prices/lookup,   read
            POST,   /sheets/check,           read
            GET,    /own,                    read
            POST,   /own,                    write
            POST,   /caches/prices/input,    write
            POST,   /caches/prices/delete,   write
            POST,   /caches/prices/enrich,   write
            POST,   /caches/prices/clear,    admin
            POST,   /caches/prices/%63lear/, admin
            DELETE, /caches/prices,          admin""")
    void aRequestTakesItsRoleOrAHigherOne(String method, String path, String least) {
        HttpResponse<String> nobody = web.send(method, path, BodyPublishers.ofString("[]"));

        assertThat(nobody.statusCode()).isEqualTo(401);
        assertThat(header(nobody, "WWW-Authenticate")).startsWith("Basic ");
        for (Role role : Role.values()) {
            assertThat(web.as(role.toString())
                            .send(method, path, BodyPublishers.ofString("[]"))
                            .statusCode())
                    .as(role.toString())
                    .isEqualTo(role.includes(Role.of(least)) ? 200 : 403);
        }
    }

    @Test
    void aWrongLoginIsRefusedAlsoAfterARightOne() {
        assertThat(web.as("admin").get("/user").body()).isEqualTo("{\"name\":\"admin\",\"role\":\"admin\"}");

        assertThat(web.as("admin", Logins.password("read")).get("/user").statusCode())
                .isEqualTo(401);
        assertThat(web.as("admin", "").get("/user").statusCode()).isEqualTo(401);
        assertThat(web.with("Authorization", "Basic !").get("/user").statusCode())
                .isEqualTo(401);
        assertThat(web.with("Authorization", "Bearer x").get("/user").statusCode())
                .isEqualTo(401);
    }

    @Test
    void onlyHealthNeedsNoLogin() {
        assertThat(web.get("/health").body()).isEqualTo("{\"status\":\"UP\"}");
        assertThat(web.get("/health/../caches").statusCode()).isEqualTo(401);
        assertThat(web.get("/caches/unknown").statusCode()).isEqualTo(401);
    }

    @Test
    void aLoginWorksUnderAnyHostButNotFromAnotherSitesPage() throws IOException {
        Web admin = web.as("admin");

        assertThat(web.raw("GET /health", "cache.example")).startsWith("HTTP/1.1 200");
        assertThat(admin.with("Origin", "https://shop.example")
                        .post("/caches/prices/clear", "")
                        .statusCode())
                .isEqualTo(403);
        assertThat(admin.with("Sec-Fetch-Site", "cross-site").get("/caches").statusCode())
                .isEqualTo(403);
    }

    @Test
    void onlyAdminSeesASourcesUriAlsoWhenItFails(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("secret.csv"), "k,v\n1,a\n");
        site.caches.addSheet(Sheet.named("sourced")
                .key("k", FieldType.INT)
                .data("v", FieldType.STRING)
                .source("file:" + file)
                .build());
        assertThat(web.as("write").post("/caches/sourced/refresh", "").statusCode())
                .isEqualTo(200);
        Files.delete(file);

        assertThat(web.as("write").post("/caches/sourced/refresh", "").body())
                .contains("failed")
                .doesNotContain("secret");
        assertThat(web.as("read").post("/caches/sourced/refresh", "").statusCode())
                .isEqualTo(403);
        for (String path : List.of("/caches/sourced", "/caches/sourced/sheet")) {
            assertThat(web.as("write").get(path).body()).doesNotContain("secret");
            assertThat(web.as("admin").get(path).body()).contains("secret");
        }
    }

    @Test
    void nobodySeesTheValueOfAHeader() throws IOException {
        site.caches.addSheet(Sheet.parse("""
                {"name": "keyed", "fields": [{"name": "k", "type": "int", "key": true}],
                 "loader": {"uri": "http://127.0.0.1/{k}", "headers": {"X-Api-Key": "hunter2"}}}"""));

        for (String role : List.of("read", "admin")) {
            assertThat(web.as(role).get("/caches/keyed/sheet").body())
                    .contains("X-Api-Key")
                    .doesNotContain("hunter2");
            assertThat(web.as(role).get("/caches/keyed").body()).doesNotContain("hunter2");
        }
    }

    @Test
    void onlyAdminSeesALoadersEndpoint() {
        assertThat(web.as("write").get("/caches/totals/sheet").body())
                .doesNotContain("1234")
                .contains("{{loader}}");
        assertThat(web.as("admin").get("/caches/totals/sheet").body()).contains("1234");
    }

    @Test
    void usersDoNotShareIdempotencyKeys() {
        Web keyed = web.with("Idempotency-Key", "1");
        keyed.as("write").post("/caches/totals/input", "{\"account\":\"a\",\"amount\":5}");

        assertThat(keyed.as("admin")
                        .post("/caches/totals/input", "{\"account\":\"a\",\"amount\":5}")
                        .body())
                .contains("\"total\":10");
    }

    @Test
    void aUsersOwnRouteGetsTheBodyButNotThePassword() {
        assertThat(web.as("write").post("/own", "this").body()).isEqualTo("got this null");
    }

    @Test
    void theOpenApiDescriptionHasExactlyTheOperationsThatAreServed() {
        List<String> described = new ArrayList<>();
        json(web.as("read").get("/openapi.json"))
                .path("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, operation) -> described.add(
                        operation.path("operationId").asText() + " " + method.toUpperCase(Locale.ROOT) + " " + path)));

        assertThat(List.of(Operation.values()))
                .map(operation -> Words.of(operation) + " " + operation.method() + " " + operation.path())
                .containsExactlyInAnyOrderElementsOf(described);
    }

    @Test
    void everyOperationAnswersEachRoleAsDescribed() {
        JsonNode api = json(web.as("read").get("/openapi.json"));

        api.findValuesAsText("$ref")
                .forEach(ref -> assertThat(api.at(ref.substring(1))).as(ref).isNotEmpty());
        assertThat(api.at("/components/schemas/Cache/properties").fieldNames())
                .toIterable()
                .containsExactlyElementsOf(json(web.as("read").get("/caches/prices"))::fieldNames);
        api.path("paths")
                .forEachEntry((template, methods) -> methods.forEachEntry((method, operation) -> {
                    String path = template.replace("{name}", "prices")
                            .replace("{port}", "lookup")
                            .replaceAll("[{}]", "");
                    for (Role role : Role.values()) {
                        int status = web.as(role.toString())
                                .send(method.toUpperCase(Locale.ROOT), path, BodyPublishers.ofString("[]"))
                                .statusCode();
                        assertThat(operation.path("responses").has(Integer.toString(status)))
                                .as(path + " " + status)
                                .isTrue();
                        assertThat(status != 403)
                                .as(path + " as " + role)
                                .isEqualTo(role.includes(Role.of(
                                        operation.path("x-role").asText(path.equals("/health") ? "none" : "read"))));
                    }
                }));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            clerk,  POST,   /caches/prices/input,  200
            clerk,  GET,    /caches/prices/misses, 200
            clerk,  DELETE, /caches/prices,        403
            clerk,  PUT,    /caches/totals/sheet,  403
            clerk,  POST,   /sheets/check,         200
            clerk,  GET,    /,                     200
            clerk,  GET,    /servers,              403
            clerk,  GET,    /own,                  403
            owner,  POST,   /caches/prices/input,  403
            owner,  PUT,    /caches/prices/sheet,  403
            owner,  PUT,    /caches/totals/sheet,  400
            owner,  DELETE, /servers/other,        403
            barred, POST,   /caches/prices/lookup, 200
            barred, POST,   /caches/prices/input,  403
            barred, POST,   /caches/prices/clear,  403
            barred, PUT,    /caches/totals/sheet,  403
            barred, GET,    /caches/%74otals,      404""")
    void aRoleForACacheTakesThePlaceOfTheUsersOwnThereAlone(String user, String method, String path, int status) {
        assertThat(web.as(user)
                        .send(method, path, BodyPublishers.ofString("[]"))
                        .statusCode())
                .isEqualTo(status);
    }

    @Test
    void anAdminOfOneCacheSeesItsLoader() {
        assertThat(web.as("owner").get("/caches/totals/sheet").body()).contains("1234");
    }

    @ParameterizedTest
    @CsvSource({"clerk", "barred"})
    void aHiddenCacheIsAnsweredAsOneThatDoesNotExistAndIsNamedNowhere(String name) {
        Web user = web.as(name);
        for (Operation operation : Operation.values()) {
            String path = operation.path().replace("{port}", "lookup");
            if (operation.isOfACache()) {
                HttpResponse<String> hidden = ask(user, operation, path.replace("{name}", "totals"));
                HttpResponse<String> absent = ask(user, operation, path.replace("{name}", "Totals"));

                assertThat(hidden.statusCode()).as(path).isEqualTo(404);
                assertThat(hidden.body().replace("totals", "Totals")).isEqualTo(absent.body());
            } else if (operation.method().equals("GET") && operation != Operation.OPENAPI) {
                assertThat(ask(user, operation, path).body()).as(path).doesNotContain("totals");
            }
        }
        assertThat(user.get("/caches").body()).contains("prices");
        assertThat(user.get("/metrics").body()).contains("cacheport_size{cache=\"prices\"}");
    }

    private static HttpResponse<String> ask(Web user, Operation operation, String path) {
        return user.send(operation.method(), path.replaceAll("[{}]", ""), BodyPublishers.ofString("[]"));
    }

    @Test
    void whatIsOfTheWholeServerIsKeptFromAUserOfOneCache() {
        site.troubles = List.of("totals has fallen behind");
        try {
            assertThat(web.as("owner").get("/health").body()).contains("totals");
            assertThat(web.as("clerk").get("/health").body()).isEqualTo("{\"status\":\"DOWN\"}");
            assertThat(web.as("barred").get("/health").body()).isEqualTo("{\"status\":\"DOWN\"}");
        } finally {
            site.troubles = List.of();
        }
        assertThat(web.as("clerk").get("/metrics").body()).doesNotContain("\njvm_");
        assertThat(web.as("owner").get("/metrics").body()).contains("\njvm_");
        assertThat(web.as("clerk").get("/user").body())
                .isEqualTo("{\"name\":\"clerk\",\"role\":\"none\",\"caches\":{\"prices\":\"write\"}}");
    }
}
