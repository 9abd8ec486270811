package io.cacheport.benchmarks;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The work that everyone is given: five fields, a composite key, and ten regions to each sku. */
final class Work {
    static final int KEYS = 10_000;

    private static final List<String> REGIONS = List.of("EU", "US", "UK", "JP", "CN", "IN", "BR", "AU", "CA", "ZA");

    private Work() {}

    static SheetBuilder sheet() {
        return afterSku(Sheet.named("prices").key("sku", FieldType.STRING));
    }

    static SheetBuilder sheet(Matching.Kind ofSku) {
        return afterSku(Sheet.named("prices").key("sku", FieldType.STRING).match(ofSku));
    }

    private static SheetBuilder afterSku(SheetBuilder sheet) {
        return sheet.key("region", FieldType.STRING)
                .data("name", FieldType.STRING)
                .data("price", FieldType.DECIMAL)
                .data("stock", FieldType.INT);
    }

    static String write(int key, int variation) {
        return "{" + key(key) + ",\"name\":\"Product " + key / REGIONS.size() + "\",\"price\":" + (1 + variation % 500)
                + "." + (10 + variation % 90) + ",\"stock\":" + variation % 1000 + "}";
    }

    static String lookup(int key) {
        return "{" + key(key) + "}";
    }

    /** Returns a lookup that only a match finds. */
    static String nearLookup(int key) {
        return lookup(key).replace("\",\"region", "-9\",\"region");
    }

    static String partialLookup(int key) {
        return "{" + sku(key) + "}";
    }

    private static String key(int key) {
        return sku(key) + ",\"region\":\"" + REGIONS.get(key % REGIONS.size()) + "\"";
    }

    private static String sku(int key) {
        return "\"sku\":\"SKU-" + (100_000 + key / REGIONS.size()) + "\"";
    }

    static String message(int from, int to, IntFunction<String> entry) {
        return IntStream.range(from, to).mapToObj(entry).collect(Collectors.joining(",", "[", "]"));
    }

    /** Returns messages over random keys, the same on every run, in which this share of the entries are writes. */
    static List<String> messages(int entries, double writes) {
        Random random = new Random(1);
        IntFunction<String> entry = unused -> random.nextDouble() < writes
                ? write(random.nextInt(KEYS), random.nextInt(100_000))
                : lookup(random.nextInt(KEYS));
        return IntStream.range(0, 5 * KEYS / entries)
                .mapToObj(unused -> message(0, entries, entry))
                .toList();
    }
}
