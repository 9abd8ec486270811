package io.cacheport.benchmarks;

import static io.cacheport.benchmarks.Rounds.median;
import static org.apache.camel.builder.Builder.language;

import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.camel.Endpoint;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;

/**
 * The lookups of a code mapping, in a small table and a large one, each beside a {@code get} by the whole key. Partners and codes
 * both grow with the table, so that no index of one field is narrow. Each rate is a median of five rounds, after two to warm up.
 */
record CodeLookups(Report report) {

    private static final int LOOKUPS = 50_000;
    private static final int IN_GROUP = 10;
    private static final String BY_KEY = "key.partner=${header.partner}&key.code=${header.code}&field=ours";

    /** A route, and what it must answer for a code. */
    private record Case(String name, String route, IntFunction<Object> answer) {}

    void run() throws Exception {
        compare(100);
        compare(1000);
    }

    private void compare(int side) throws Exception {
        try (DefaultCamelContext context = new DefaultCamelContext()) {
            context.addComponent(
                    "cache",
                    new CacheComponent()
                            .addSheet(Sheet.named("codes")
                                    .key("partner", FieldType.INT)
                                    .key("code", FieldType.INT)
                                    .data("ours", FieldType.INT)
                                    .index()
                                    .data("group", FieldType.INT)
                                    .index()
                                    .build()));
            RouteBuilder.addRoutes(context, on -> {
                on.from("direct:exact").to("cache:codes:get?" + BY_KEY);
                on.from("direct:mixed")
                        .to("cache:codes:get?key.partner=${header.partner}&key.ours=${header.code}&field=code");
                on.from("direct:all")
                        .to(
                                "cache:codes:get?key.partner=${header.partner}&key.group=${header.group}&matches=all&field=code");
                on.from("direct:default")
                        .to("cache:codes:get?key.partner=-1&key.code=${header.code}&field=ours&default=-1");
                on.from("direct:language").setBody(language("cache", "codes?" + BY_KEY));
            });
            context.start();
            ProducerTemplate template = context.createProducerTemplate();
            for (int partner = 0; partner < side; partner++) {
                StringBuilder rows = new StringBuilder("partner,code,ours,group\n");
                for (int code = 0; code < side; code++) {
                    rows.append(partner + "," + code + "," + code + "," + code / IN_GROUP + "\n");
                }
                template.sendBody("cache:codes:put?format=csv", rows.toString());
            }
            Case exact = new Case("exact get", "direct:exact", code -> code);
            for (Case each : List.of(
                    new Case("by a key field and an indexed field", "direct:mixed", code -> code),
                    new Case("of 10 matches, with `matches=all`", "direct:all", code -> IN_GROUP),
                    new Case("that misses, with `default`", "direct:default", code -> -1),
                    new Case("in the language `cache`", "direct:language", code -> code))) {
                double[] ours = new double[Rounds.COUNT];
                double[] its = new double[Rounds.COUNT];
                for (int round = 0; round < Rounds.COUNT; round++) {
                    ours[round] = rate(template, each, side);
                    its[round] = rate(template, exact, side);
                }
                report.compareRates(
                        String.format(Locale.ROOT, "One `get` %s, among %,d entries", each.name, side * side),
                        median(ours),
                        exact.name,
                        median(its));
            }
        }
    }

    private static double rate(ProducerTemplate template, Case lookup, int side) {
        Endpoint route = template.getCamelContext().getEndpoint(lookup.route);
        SplittableRandom random = new SplittableRandom(1);
        long start = System.nanoTime();
        for (int i = 0; i < LOOKUPS; i++) {
            int code = random.nextInt(side);
            Object answer = template.requestBodyAndHeaders(
                    route, null, Map.of("partner", random.nextInt(side), "code", code, "group", code / IN_GROUP));
            if (!lookup.answer.apply(code).equals(answer instanceof List<?> matches ? matches.size() : answer)) {
                throw new IllegalStateException(lookup.route + " answered " + answer + " for the code " + code);
            }
        }
        return LOOKUPS * 1e9 / (double) (System.nanoTime() - start);
    }
}
