package io.cacheport.server.faults;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A way to keep a counter in a cache, over HTTP. */
enum Tally {
    /** Each write adds 1 to a total. */
    TOTAL("""
            "fields": [{"name": "k", "type": "string", "key": true}, {"name": "amount", "type": "int"},
                       {"name": "n", "type": "long", "compute": "COALESCE(_cacheValue, 0) + amount"}]""") {
        @Override
        HttpRequest.Builder write(URI cache, String key, long number) {
            return post(cache, "input", "{\"k\":\"" + key + "\",\"amount\":1}");
        }
    },

    /** Each write sets entries on several shards. */
    SPREAD("""
            "shards": 8, "fields": [{"name": "k", "type": "string", "key": true},
                                    {"name": "part", "type": "int", "key": true}, {"name": "n", "type": "long"}]""") {
        private static final int PARTS = 4;

        @Override
        HttpRequest.Builder write(URI cache, String key, long number) {
            return post(
                    cache,
                    "input",
                    IntStream.range(0, PARTS)
                            .mapToObj(part -> "{\"k\":\"" + key + "\",\"part\":" + part + ",\"n\":" + number + "}")
                            .collect(Collectors.joining()));
        }

        /** Shards commit one by one, so the counter is as far as the last of them. */
        @Override
        long valueIn(String reply) {
            return values(reply).count() < PARTS ? 0 : values(reply).min().orElseThrow();
        }
    },

    /** Each write saves a document of two chunks. */
    DOCUMENT("\"kind\": \"documents\"") {
        @Override
        HttpRequest.Builder write(URI cache, String key, long number) {
            return post(
                    cache,
                    "save?readFromApi=true&key=" + key,
                    "{\"n\":" + number + ",\"padding\":\"" + "x".repeat(250_000) + "\"}");
        }

        @Override
        HttpRequest.Builder lookUp(URI cache, String key) {
            return HttpRequest.newBuilder(cache.resolve("documents/" + key));
        }

        @Override
        long answered(String reply, long number) {
            return number;
        }
    };

    private static final Pattern VALUE = Pattern.compile("\"n\":(\\d+)");

    private final String settings;

    Tally(String settings) {
        this.settings = settings;
    }

    String sheet(String name, String more) {
        return "{\"name\": \"" + name + "\", " + more + settings + "}";
    }

    abstract HttpRequest.Builder write(URI cache, String key, long number);

    HttpRequest.Builder lookUp(URI cache, String key) {
        return post(cache, "lookup", "{\"k\":\"" + key + "\"}");
    }

    /** Returns the counter in the reply to a lookup, or 0. */
    long valueIn(String reply) {
        return values(reply).findFirst().orElse(0);
    }

    /** Returns the counter in the reply to the write that was to make it {@code number}. */
    long answered(String reply, long number) {
        return valueIn(reply);
    }

    static LongStream values(String reply) {
        return VALUE.matcher(reply).results().mapToLong(value -> Long.parseLong(value.group(1)));
    }

    static HttpRequest.Builder post(URI cache, String port, String body) {
        return HttpRequest.newBuilder(cache.resolve(port)).POST(BodyPublishers.ofString(body));
    }
}
