package io.cacheport.benchmarks;

import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** Messages of so many entries each, for a port of a server. */
record Traffic(String cache, String port, String contentType, List<String> messages, int entries) {
    static final String DOCUMENTS = "texts";
    static final String JSON = "application/json";

    static Traffic json(List<String> messages, int entries) {
        return new Traffic("prices", "input", JSON, messages, entries);
    }

    Traffic to(String otherCache, String otherPort) {
        return new Traffic(otherCache, otherPort, contentType, messages, entries);
    }

    Traffic first(int count) {
        return new Traffic(cache, port, contentType, messages.subList(0, count), entries);
    }

    Traffic times(int count) {
        return new Traffic(
                cache,
                port,
                contentType,
                Collections.nCopies(count, messages).stream()
                        .flatMap(List::stream)
                        .toList(),
                entries);
    }

    Traffic inCsv() {
        return in("text/csv", Forms::csv);
    }

    Traffic inXml() {
        return in("application/xml", Forms::xml);
    }

    private Traffic in(String type, UnaryOperator<String> form) {
        return new Traffic(cache, port, type, messages.stream().map(form).toList(), entries);
    }

    /** Whether each message is for a document, and so needs a key. */
    boolean hasKeys() {
        return cache.equals(DOCUMENTS);
    }
}
