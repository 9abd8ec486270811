package io.cacheport.benchmarks;

import io.cacheport.sheet.SheetBuilder;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;

/** What the messages hold, and where the entries are. */
public enum Load {
    /** 1,000 entries, half writes and half lookups. */
    THOUSAND(1000),
    /** 100 entries, half writes and half lookups. */
    HUNDRED(100),
    /** As {@link #THOUSAND}, in CSV. */
    THOUSAND_IN_CSV(1000),
    /** As {@link #THOUSAND}, in XML. */
    THOUSAND_IN_XML(1000),
    /** As {@link #THOUSAND}, with 30 fields. */
    THOUSAND_WIDE(1000),
    /** As {@link #THOUSAND}, with a name of 200 letters that are not Latin. */
    THOUSAND_NOT_LATIN(1000),
    /** As {@link #THOUSAND}, among 1,000,000 keys. */
    THOUSAND_IN_A_MILLION(1000),
    /** As {@link #THOUSAND}, from each of two threads. */
    THOUSAND_OF_TWO(1000),
    /** As {@link #THOUSAND}, with an {@code $if} on each write. */
    THOUSAND_WITH_IF(1000),
    /** 1,000 writes. */
    THOUSAND_WRITES(1000),
    /** One write. */
    WRITE(1),
    /** One write, from each of 16 threads. */
    WRITE_OF_SIXTEEN(1),
    /** One write, as a map. */
    WRITE_MAP(1),
    /** One write as a map, from each of two threads. */
    WRITE_MAP_OF_TWO(1),
    /** One write as a map, with a request id that is new each time. */
    WRITE_MAP_WITH_ID(1),
    /** A list of ten writes, as maps. */
    TEN_MAPS(10),
    /** One lookup. */
    LOOKUP(1),
    /** One lookup, among 1,000,000 entries. */
    LOOKUP_IN_A_MILLION(1),
    /** One lookup, in CSV. */
    LOOKUP_IN_CSV(1),
    /** One lookup, in XML. */
    LOOKUP_IN_XML(1),
    /** One lookup, as a map. */
    LOOKUP_MAP(1),
    /** One lookup as a map, from each of two threads. */
    LOOKUP_MAP_OF_TWO(1),
    /** A key in headers. */
    HEADERS(1),
    /** 1,000 lines of orders to enrich, in JSON. */
    LINES(1000),
    /** The same lines, from each of two threads. */
    LINES_OF_TWO(1000),
    /** The same lines, ten to an order. */
    NESTED_LINES(1000),
    /** The same lines, as maps. */
    LINE_MAPS(1000),
    /** A text of about 1 KB. */
    SMALL_DOCUMENT(1),
    /** A text of about 1 MB. */
    LARGE_DOCUMENT(1),
    /** As {@link #THOUSAND}, from a client of three members. */
    CLUSTER(1000),
    /** One lookup, from a client of three members. */
    CLUSTER_LOOKUP(1),
    /** 100 writes, from a client of three members. */
    CLUSTER_WRITES(100),
    /** One write, from a client of three members. */
    CLUSTER_WRITE(1),
    /** One lookup, on an application's own member. */
    MEMBER_LOOKUP(1),
    /** One write there. */
    MEMBER_WRITE(1),
    /** A lookup that only a match finds, among 10,000 entries. */
    NEAR(1),
    /** The same among 1,000,000 entries. */
    NEAR_IN_A_MILLION(1),
    /** A lookup of an address, among 10,000 entries for networks. */
    ADDRESS(1),
    /** The same among 1,000,000 entries. */
    ADDRESS_IN_A_MILLION(1),
    /** A lookup that only the second of four patterns of wildcards fits, among 10,000 entries. */
    WILDCARD(1),
    /** The same among 1,000,000 entries. */
    WILDCARD_IN_A_MILLION(1),
    /** A lookup of a number, among 10,000 nested ranges. */
    RANGE(1),
    /** The same among 1,000,000 entries. */
    RANGE_IN_A_MILLION(1),
    /** A lookup by sku, with 10 matches among 10,000 entries. */
    PARTIAL(1),
    /** The same among 1,000,000 entries. */
    PARTIAL_IN_A_MILLION(1),
    /** A lookup by name, with 10 matches among 10,000 entries. */
    WHERE(1),
    /** 100,000 adds, of keys with 34 characters, to an empty cache. */
    ORDINARY_KEYS(100_000),
    /** The same, of keys that have one {@code hashCode}. */
    COLLIDING_KEYS(100_000);

    /** A body that is sent with a new request id each time. */
    record WithId(Object body) {}

    /** A message that has no body. */
    record Headers(Map<String, Object> values) {}

    final int entries;

    Load(int entries) {
        this.entries = entries;
    }

    int keys() {
        return switch (this) {
            case LOOKUP_IN_A_MILLION,
                    WILDCARD_IN_A_MILLION,
                    RANGE_IN_A_MILLION,
                    PARTIAL_IN_A_MILLION,
                    NEAR_IN_A_MILLION,
                    ADDRESS_IN_A_MILLION,
                    THOUSAND_IN_A_MILLION -> 1_000_000;
            default -> Work.KEYS;
        };
    }

    int threads() {
        return switch (this) {
            case WRITE_OF_SIXTEEN -> 16;
            case THOUSAND_OF_TWO, WRITE_MAP_OF_TWO, LOOKUP_MAP_OF_TWO, LINES_OF_TWO -> 2;
            default -> 1;
        };
    }

    /** Whether the cache is given a Hazelcast member or client. */
    boolean bringsHazelcast() {
        return members() > 1 || this == MEMBER_LOOKUP || this == MEMBER_WRITE;
    }

    int members() {
        return this == CLUSTER || this == CLUSTER_LOOKUP || this == CLUSTER_WRITES || this == CLUSTER_WRITE ? 3 : 1;
    }

    SheetBuilder sheet() {
        return switch (this) {
            case THOUSAND_WIDE -> Work.wideSheet();
            case ADDRESS, ADDRESS_IN_A_MILLION -> Work.networkSheet();
            case WILDCARD, WILDCARD_IN_A_MILLION -> Work.wildcardSheet();
            case RANGE, RANGE_IN_A_MILLION -> Work.rangeSheet();
            default -> Work.sheet();
        };
    }

    /** Returns the write that puts a key in the table at the start. */
    String firstWrite(int key) {
        String write = Work.write(key, key);
        return switch (this) {
            case ADDRESS, ADDRESS_IN_A_MILLION -> Work.addressed(write, ".0/24");
            case WILDCARD, WILDCARD_IN_A_MILLION -> Work.starred(write);
            case RANGE, RANGE_IN_A_MILLION -> Work.ranged(write);
            default -> write;
        };
    }

    List<?> messages() {
        return switch (this) {
            case THOUSAND, HUNDRED, CLUSTER, THOUSAND_OF_TWO -> Work.messages(entries, 0.5);
            case THOUSAND_IN_CSV -> each(Work.messages(entries, 0.5), Forms::csv);
            case THOUSAND_IN_XML -> each(Work.messages(entries, 0.5), Forms::xml);
            case THOUSAND_WIDE -> each(Work.messages(entries, 0.5), Work::widened);
            case THOUSAND_NOT_LATIN -> each(Work.messages(entries, 0.5), Work::notLatin);
            case THOUSAND_IN_A_MILLION -> Work.messages(entries, 0.5, keys());
            case THOUSAND_WITH_IF -> each(Work.messages(entries, 0.5), Work::conditional);
            case THOUSAND_WRITES, WRITE, MEMBER_WRITE, WRITE_OF_SIXTEEN, CLUSTER_WRITES, CLUSTER_WRITE ->
                Work.messages(entries, 1);
            case WRITE_MAP, WRITE_MAP_OF_TWO -> each(Work.messages(1, 1), Forms::map);
            case WRITE_MAP_WITH_ID -> each(Work.messages(1, 1), json -> new WithId(Forms.map(json)));
            case TEN_MAPS -> each(Work.messages(entries, 1), Forms::maps);
            case LOOKUP, MEMBER_LOOKUP, CLUSTER_LOOKUP -> Work.messages(1, 0);
            case LOOKUP_IN_CSV -> each(Work.messages(1, 0), Forms::csv);
            case LOOKUP_IN_XML -> each(Work.messages(1, 0), Forms::xml);
            case LOOKUP_MAP, LOOKUP_MAP_OF_TWO -> each(Work.messages(1, 0), Forms::map);
            case HEADERS -> each(Work.messages(1, 0), json -> new Headers(Forms.map(json)));
            case LINES, LINES_OF_TWO -> Work.lines(entries, false);
            case NESTED_LINES -> Work.lines(entries, true);
            case LINE_MAPS -> each(Work.lines(entries, false), Forms::maps);
            case SMALL_DOCUMENT -> Work.messages(12, 1);
            case LARGE_DOCUMENT -> Work.messages(12_000, 1);
            case NEAR, NEAR_IN_A_MILLION -> ofRandomKeys(Work::nearLookup);
            case PARTIAL, PARTIAL_IN_A_MILLION -> ofRandomKeys(Work::partialLookup);
            case ADDRESS, ADDRESS_IN_A_MILLION -> ofRandomKeys(key -> Work.addressed(Work.lookup(key), ".7"));
            case LOOKUP_IN_A_MILLION -> ofRandomKeys(Work::lookup);
            case WILDCARD, WILDCARD_IN_A_MILLION -> ofRandomKeys(Work::wildcardLookup);
            case RANGE, RANGE_IN_A_MILLION -> ofRandomKeys(Work::rangeLookup);
            case WHERE -> ofRandomKeys(Work::whereLookup);
            case ORDINARY_KEYS -> adds("Ab");
            case COLLIDING_KEYS -> adds("BB");
        };
    }

    private static List<?> each(List<String> messages, Function<String, ?> form) {
        return messages.stream().map(form).toList();
    }

    private List<String> ofRandomKeys(IntFunction<String> message) {
        return new Random(1).ints(200_000, 0, keys()).mapToObj(message).toList();
    }

    /** Spells each number in binary with "Aa" for 0. "BB" for 1 has the same hash code, wherever it stands. */
    private List<String> adds(String one) {
        IntFunction<String> sku = key -> Integer.toBinaryString(key | 1 << 17)
                .substring(1)
                .replace("0", "Aa")
                .replace("1", one);
        return List.of(
                Work.message(0, entries, key -> "{\"sku\":\"" + sku.apply(key) + "\",\"region\":\"EU\",\"stock\":1}"));
    }
}
