package io.cacheport.benchmarks;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The work that everyone is given: five fields, a composite key, and ten regions to each sku. */
final class Work {
    static final String DOCUMENTS = "{\"name\": \"texts\", \"kind\": \"documents\"}";

    static final int KEYS = 10_000;
    private static final int MORE_FIELDS = 25;

    private static final List<String> REGIONS = List.of("EU", "US", "UK", "JP", "CN", "IN", "BR", "AU", "CA", "ZA");

    private static final Pattern SKU = Pattern.compile("SKU-(\\d+)");

    private Work() {}

    static SheetBuilder sheet() {
        return afterSku(Sheet.named("prices").key("sku", FieldType.STRING));
    }

    static SheetBuilder wideSheet() {
        SheetBuilder sheet = sheet();
        for (int field = 0; field < MORE_FIELDS; field++) {
            sheet.data("field" + field, field % 2 == 0 ? FieldType.STRING : FieldType.INT);
        }
        return sheet;
    }

    static SheetBuilder sheet(Matching.Kind ofSku) {
        return afterSku(Sheet.named("prices").key("sku", FieldType.STRING).match(ofSku));
    }

    static SheetBuilder networkSheet() {
        return afterSku(Sheet.named("prices").key("sku", FieldType.IP).match(Matching.Kind.NETWORK));
    }

    static SheetBuilder wildcardSheet() {
        return afterRegion(Sheet.named("prices")
                .key("sku", FieldType.STRING)
                .match(Matching.Kind.WILDCARD)
                .key("region", FieldType.STRING)
                .match(Matching.Kind.WILDCARD));
    }

    static SheetBuilder rangeSheet() {
        return afterSku(Sheet.named("prices")
                        .key("sku", FieldType.LONG)
                        .match(Matching.Kind.FLOOR)
                        .through("last"))
                .data("last", FieldType.LONG);
    }

    static SheetBuilder indexedSheet() {
        return Sheet.named("prices")
                .key("sku", FieldType.STRING)
                .key("region", FieldType.STRING)
                .data("name", FieldType.STRING)
                .index()
                .data("price", FieldType.DECIMAL)
                .data("stock", FieldType.INT);
    }

    private static SheetBuilder afterSku(SheetBuilder sheet) {
        return afterRegion(sheet.key("region", FieldType.STRING));
    }

    private static SheetBuilder afterRegion(SheetBuilder sheet) {
        return sheet.data("name", FieldType.STRING)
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

    /** Returns a lookup by name, with as many matches as a {@link #partialLookup}. */
    static String whereLookup(int key) {
        return "{\"$where\":{\"name\":\"Product " + key / REGIONS.size() + "\"}}";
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

    /** Returns the key of an entry, for a peer whose keys are strings. */
    static String keyOf(Map<?, ?> entry) {
        return entry.get("sku") + "|" + entry.get("region");
    }

    static String message(int from, int to, IntFunction<String> entry) {
        return IntStream.range(from, to).mapToObj(entry).collect(Collectors.joining(",", "[", "]"));
    }

    /** Returns messages over random keys, the same on every run, in which this share of the entries are writes. */
    static List<String> messages(int entries, double writes) {
        return messages(entries, writes, KEYS);
    }

    static List<String> messages(int entries, double writes, int keys) {
        Random random = new Random(1);
        IntFunction<String> entry = unused -> random.nextDouble() < writes
                ? write(random.nextInt(keys), random.nextInt(100_000))
                : lookup(random.nextInt(keys));
        return IntStream.range(0, Math.max(5 * KEYS, keys) / entries)
                .mapToObj(unused -> message(0, entries, entry))
                .toList();
    }

    /** Returns a message whose writes have every field of the {@link #wideSheet}. */
    static String widened(String message) {
        return message.replace(
                ",\"stock\"",
                IntStream.range(0, MORE_FIELDS)
                        .mapToObj(field ->
                                ",\"field" + field + "\":" + (field % 2 == 0 ? "\"Value " + field + "\"" : field * 37))
                        .collect(Collectors.joining("", "", ",\"stock\"")));
    }

    /** Returns a message whose writes each have a condition, which holds. */
    static String conditional(String message) {
        return message.replace(",\"stock\"", ",\"$if\":\"present\",\"stock\"");
    }

    /** Returns a message for the {@link #networkSheet}: each sku becomes three bytes of an address, and then this ending. */
    static String addressed(String message, String ending) {
        return SKU.matcher(message).replaceAll(sku -> {
            int number = Integer.parseInt(sku.group(1));
            return (number >> 16) + "." + (number >> 8 & 0xff) + "." + (number & 0xff) + ending;
        });
    }

    /** Returns a write for the {@link #wildcardSheet}: the first sku and the last region become stars. */
    static String starred(String write) {
        return write.replace("SKU-100000", "*").replace("\"ZA\"", "\"*\"");
    }

    static String wildcardLookup(int key) {
        return "{" + sku(key) + ",\"region\":\"XX\"}";
    }

    /** Returns a write for the {@link #rangeSheet}. The ranges nest like the marks of a ruler, and the first holds them all. */
    static String ranged(String write) {
        return SKU.matcher(write).replaceAll(sku -> {
            int number = Integer.parseInt(sku.group(1));
            long length = number == 100_000 ? Integer.MAX_VALUE : 10L * Integer.lowestOneBit(number) - 5;
            return number + "0\",\"last\":\"" + (10L * number + length);
        });
    }

    /** Returns a lookup that, half of the time, lies past the end of the last range to start. */
    static String rangeLookup(int key) {
        return SKU.matcher(lookup(key)).replaceAll("$17");
    }

    static String notLatin(String message) {
        return message.replace("Product", "Товар 商品 προϊόν سلعة ".repeat(10));
    }

    /** Returns messages with so many lines of orders, each with a key among other members. */
    static List<String> lines(int lines, boolean nested) {
        Random random = new Random(1);
        IntFunction<String> line = number -> "{\"line\":" + number + "," + key(random.nextInt(KEYS)) + ",\"quantity\":"
                + random.nextInt(1, 50) + ",\"note\":\"Leave at door " + number % 7 + "\"}";
        IntFunction<String> order = number -> "{\"id\":" + number + ",\"customer\":{\"id\":" + random.nextInt(KEYS)
                + "},\"lines\":" + message(0, 10, line) + "}";
        return IntStream.range(0, 50)
                .mapToObj(unused -> nested ? message(0, lines / 10, order) : message(0, lines, line))
                .toList();
    }
}
