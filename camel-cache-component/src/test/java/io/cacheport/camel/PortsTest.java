package io.cacheport.camel;

import static io.cacheport.camel.Routes.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.test.junit5.CamelTestSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PortsTest extends CamelTestSupport {
    private static final String ADD = json("{'sku':'A','region':'EU','price':19.90}");
    private static final String BAD = json("{'sku':'A','region':'EU','prise':3}");

    record Customer(Object id, String name, LocalDate since) {}

    @Override
    protected RouteBuilder createRouteBuilder() {
        return new RouteBuilder() {
            @Override
            public void configure() {
                from("direct:prices").to("cache:prices").to("mock:after");
                from("direct:uncached").streamCache("false").to("cache:prices");
                from("direct:both")
                        .to("cache:prices")
                        .setBody(constant(json("{'id':1,'name':'x'}")))
                        .to("cache:customers");
                from("cache:prices:output?sheet=file:../cps-schemas/examples/prices.json")
                        .to("mock:output");
                from("cache:prices:error").convertBodyTo(String.class).to("mock:error");
                from("direct:customers").to("cache:customers?sheet=file:../cps-schemas/examples/customers.json");
            }
        };
    }

    private Exchange send(String uri, Object body) {
        return template.send(uri, exchange -> exchange.getMessage().setBody(body));
    }

    private List<Exchange> received(String name) {
        return getMockEndpoint("mock:" + name).getReceivedExchanges();
    }

    @Test
    void aMessageIsAnsweredRowByRowAndCopiedToTheOutputPort() {
        Object reply = template.requestBody("direct:prices", json("""
                [{'sku':'A','region':'EU','price':9.50,'stock':3}, {'sku':'A','region':'EU','stock':2},
                 {'sku':'A'}, {'sku':'B','price':1}, {'sku':'C','region':'EU','price':12345678901234567.89}]""").getBytes(UTF_8));

        assertThat(reply)
                .isEqualTo(
                        json(
                                "[{'index':0,'action':'added','entry':{'sku':'A','region':'EU','price':9.50,'stock':3}},"
                                        + "{'index':1,'action':'updated','entry':{'sku':'A','region':'EU','price':9.50,'stock':2}},"
                                        + "{'index':2,'action':'found','entry':{'sku':'A','region':'EU','price':9.50,'stock':2}},"
                                        + "{'index':3,'action':'missed','entry':{'sku':'B'},'ignored':['price']},"
                                        + "{'index':4,'action':'added','entry':{'sku':'C','region':'EU','price':12345678901234567.89}}]"));
        assertThat(received("output"))
                .singleElement()
                .satisfies(copy -> assertThat(copy.getMessage().getBody()).isEqualTo(reply));

        assertThat(template.requestBody("cache:prices:lookup", ADD, String.class))
                .contains("found", "9.50");
        assertThat(template.requestBody("cache:prices:delete", ADD, String.class))
                .contains("deleted", "9.50");
        assertThat(template.requestBody("cache:prices:clear", (Object) null)).isEqualTo("{\"cleared\":1}");
        assertThat(template.requestBody("cache:prices", "[]")).isEqualTo("[]");
    }

    @Test
    void textComesBackAsItWasSent() {
        String entry = "{\"id\":1,\"name\":\"a\\\"b\\\\c\\n\\u0001é😀\"}";
        assertThat(template.requestBody("direct:customers", entry, String.class))
                .contains(entry);
    }

    @Test
    void aShortMessageThatAsksForAnEnormousReplyIsRefusedAndUndone() {
        template.sendBody("direct:customers", Map.of("id", 1, "name", "x".repeat(1 << 20)));
        Exchange sent = send("direct:customers", json("{'id':2,'name':'y'}" + "{'id':1}".repeat(2000)));
        assertThat(sent.getException(CacheRejectedException.class).code()).isEqualTo(Fault.Code.TOO_LARGE);
        assertThat(template.requestBody("direct:customers", json("{'id':2}"), String.class))
                .contains("missed");
    }

    @Test
    void anOutputRouteCanAskForTypedRows() throws Exception {
        RouteBuilder.addRoutes(
                context,
                routes -> routes.from("cache:prices:output?typedReply=true").to("mock:typed"));
        template.sendBody("direct:prices", ADD);
        template.sendBody("cache:prices:clear", "");
        assertThat(((CacheReply) received("typed").get(0).getMessage().getBody())
                        .get(0)
                        .action())
                .isEqualTo(Action.ADDED);
        assertThat(received("typed").get(1).getMessage().getBody()).isEqualTo("{\"cleared\":1}");
    }

    @Test
    void aRejectedStreamOfObjectsIsStillThere() {
        List<Map<String, Integer>> entries = List.of(Map.of("id", 1), Map.of("di", 2));
        assertThat(send("direct:customers", entries.stream()).getMessage().getBody())
                .isEqualTo(entries);
    }

    @Test
    void aRejectionInsideAnExceptionHandlerLeavesItsExceptionAlone() throws Exception {
        RouteBuilder.addRoutes(context, routes -> {
            routes.onException(IllegalStateException.class).to("cache:prices");
            routes.from("direct:failing").throwException(new IllegalStateException("first"));
        });
        assertThat(send("direct:failing", BAD).getException()).hasMessage("first");
        assertThat(received("error")).hasSize(1);
    }

    @Test
    void javaObjectsGetATypedReplyAndKeysCompareByValue() {
        template.sendBody("direct:customers", new Customer(42, "Ada", LocalDate.of(2027, 1, 31)));

        CacheReply reply = template.requestBody(
                "direct:customers",
                List.of(Map.of("id", 42L), Map.of("id", "42"), Map.of("id", new BigDecimal("42.0"))),
                CacheReply.class);

        assertThat(reply).extracting(CacheRow::action).containsExactly(Action.FOUND, Action.FOUND, Action.FOUND);
        assertThat(reply.entries()).containsOnly(Map.of("id", 42L, "name", "Ada", "since", LocalDate.of(2027, 1, 31)));
        assertThat(context.getComponent("cache", CacheComponent.class)
                        .cache("customers")
                        .size()
                        .entries())
                .isEqualTo(1);
        assertThat(context.getTypeConverter().convertTo(byte[].class, reply))
                .asString(UTF_8)
                .startsWith("[{\"index\":0,");
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct:prices", "direct:uncached"})
    void theErrorPortGetsAWholeStreamAndTheSenderStopsWithTheRejectedRows(String uri) {
        String body = BAD + (" " + ADD).repeat(5000);

        Exchange sent = send(uri, new ByteArrayInputStream(body.getBytes(UTF_8)));

        assertThat(sent.getException()).isNull();
        assertThat(sent.getMessage().getBody(String.class))
                .startsWith(json("[{'index':0,'action':'rejected','code':'unknown-field','field':'prise','reason':"));
        assertThat(received("after")).isEmpty();
        assertThat(received("output")).isEmpty();
        assertThat(received("error").get(0).getMessage().getBody()).isEqualTo(body);
        assertThat(received("error").get(0).getMessage().getHeaders())
                .containsEntry("CamelCacheName", "prices")
                .containsEntry("CamelCachePort", "input")
                .containsEntry("CamelCacheErrorCode", "unknown-field")
                .hasEntrySatisfying(
                        "CamelCacheError", error -> assertThat(error).asString().contains("\"price\""));
    }

    @Test
    void whatATransportRejectsGoesToTheErrorPortUnread() {
        TransportContext transport = new TransportContext(MemoryBudget.ofJvm().newReservation());
        template.send("direct:prices", exchange -> {
            exchange.getMessage().setBody(ADD);
            transport.rejecting(new Rejection(Fault.Code.MALFORMED, "no")).attachTo(exchange);
        });
        Exchange rejected = received("error").get(0);
        assertThat(rejected.getMessage().getHeaders()).containsEntry("CamelCacheError", "no");
        assertThat(TransportContext.takeFrom(rejected)).isNull();
        assertThat(template.requestBody("cache:prices:lookup", ADD, String.class))
                .contains("missed");
    }

    @Test
    void aRejectionIsThrownWhereNoRouteTakesItOrTheEndpointSaysSo() {
        for (String uri : List.of("direct:customers", "cache:prices?onReject=throw")) {
            Exchange sent = send(uri, BAD);
            assertThat(sent.getException(CacheRejectedException.class).code()).isEqualTo(Fault.Code.UNKNOWN_FIELD);
            assertThat(sent.getMessage().getBody()).isEqualTo(BAD);
        }
        assertThat(received("error")).isEmpty();
    }

    @Test
    void aFailureInAnOutputOrErrorRouteReachesTheSenderWithTheRequestStillThere() {
        for (MockEndpoint mock : List.of(getMockEndpoint("mock:output"), getMockEndpoint("mock:error"))) {
            mock.whenAnyExchangeReceived(exchange -> {
                throw new IllegalStateException(mock.getEndpointUri());
            });
        }
        Exchange added = send("direct:prices", ADD);
        assertThat(added.getException()).hasMessage("mock://output");
        assertThat(added.getMessage().getBody()).isEqualTo(ADD);
        assertThat(send("direct:prices", BAD).getException()).hasMessage("mock://error");
    }

    @Test
    void theFirstCachesHeadersDoNotSteerTheSecondAndItsRequestIdServesBoth() {
        Map<String, Object> headers =
                Map.of("CamelCacheRequestId", "7", "CamelCacheName", "customers", "CamelCachePort", "delete");
        for (int sending = 0; sending < 2; sending++) {
            assertThat(template.requestBodyAndHeaders("direct:both", ADD, headers, String.class))
                    .contains("added", "\"name\":\"x\"");
        }
        assertThat(received("output"))
                .allSatisfy(copy ->
                        assertThat(copy.getMessage().getBody(String.class)).contains("added"));
    }

    @Test
    void aWrongPortDirectionOrCacheIsRefusedAtStartUp() {
        Map.of(
                        "cache:prices:inptu", "did you mean \"input\"?",
                        "cache:prices:output", "can't send to the output port",
                        "cache:prices:save", "has no save port",
                        "cache:prises", "did you mean \"prices\"?",
                        "cache:other?sheet=file:../cps-schemas/examples/prices.json", "give both the same name",
                        "cache:other?sheet=classpath:nowhere.json", "no such file")
                .forEach((uri, fault) -> assertThatThrownBy(() -> RouteBuilder.addRoutes(
                                context,
                                routes ->
                                        routes.from("direct:" + uri.hashCode()).to(uri)))
                        .hasStackTraceContaining(fault));
        assertThatThrownBy(() -> RouteBuilder.addRoutes(
                        context, routes -> routes.from("cache:prices:input").to("mock:after")))
                .hasStackTraceContaining("can't start from the input port");
    }
}
