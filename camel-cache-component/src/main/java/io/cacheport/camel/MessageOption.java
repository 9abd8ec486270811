package io.cacheport.camel;

import io.cacheport.value.Json;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.camel.Message;

/** The options of a table's endpoint that one message may also give. An option's {@code toString} is its name. */
public enum MessageOption {
    /** Where the message's entries or records are: a path such as /order/lines. */
    RECORDS(CacheConstants.RECORDS, Port.INPUT, Port.LOOKUP, Port.DELETE, Port.PUT, Port.REPLACE, Port.ENRICH),
    /** The worksheet to read, if the message is a workbook that has data in several. */
    TAB(CacheConstants.TAB, Port.INPUT, Port.LOOKUP, Port.DELETE, Port.PUT, Port.REPLACE),
    /** On enrich: FIELD:PATH pairs, with commas between, that say where a record has the key fields or indexed fields that it is looked up by. */
    JOIN(CacheConstants.JOIN, Port.ENRICH),
    /** On enrich: the member or element that takes the data; for a table, what the new columns start with. */
    INTO(CacheConstants.INTO, Port.ENRICH),
    /** On enrich: the fields to set, with commas between; FIELD:NAME sets one under another name. By default, the data fields. */
    FIELDS(CacheConstants.FIELDS, Port.ENRICH),
    /** On get and enrich: whether several matches are a conflict, or the result is a list of all matches. */
    MATCHES(CacheConstants.MATCHES, Port.GET, Port.ENRICH),
    /** On enrich: a JSON object of the values to set where an entry is missed or has none. An endpoint says default.FIELD. */
    DEFAULTS(CacheConstants.DEFAULTS, Port.ENRICH),
    /** On get and enrich: whether to keep going after a miss, or to reject the message as not-found. */
    ON_MISS(CacheConstants.ON_MISS, Port.GET, Port.ENRICH),
    /** On replace: whether a message with no entries empties the table. */
    ALLOW_EMPTY(CacheConstants.ALLOW_EMPTY, Port.REPLACE),
    /** On replace: the most entries that it may delete, as a number or a share such as 10%. */
    MAX_DELETES(CacheConstants.MAX_DELETES, Port.REPLACE),
    /** On clear: whether to forget request ids and offsets too, so that a replay rebuilds the cache. It is for documents too. */
    FORGET_IDS(CacheConstants.FORGET_IDS, Port.CLEAR),
    /** Whether a reply in CSV or TSV puts an apostrophe before a value that a spreadsheet would run. */
    ESCAPE_FORMULAS(
            CacheConstants.ESCAPE_FORMULAS,
            Port.INPUT,
            Port.LOOKUP,
            Port.DELETE,
            Port.PUT,
            Port.REPLACE,
            Port.ENRICH,
            Port.EVICTED);

    private static final MessageOption[] ALL = values();
    private static final String PREFIX = "CamelCache";
    private static final int CAMEL = "Camel".length();

    private final String header;

    @SuppressWarnings("ImmutableEnumChecker") // unmodifiable
    private final Set<Port> ports;

    MessageOption(String header, Port first, Port... others) {
        this.header = header;
        this.ports = Collections.unmodifiableSet(EnumSet.of(first, others));
    }

    /** Whether a message has any header of Cacheport's. One pass over its names is quicker than a search for each of ours. */
    public static boolean hasOurHeaders(Message message) {
        if (message.hasHeaders()) {
            for (String name : message.getHeaders().keySet()) {
                // Many names start with "Camel", so what follows that is compared first.
                if (name.regionMatches(true, CAMEL, PREFIX, CAMEL, PREFIX.length() - CAMEL)
                        && name.regionMatches(true, 0, PREFIX, 0, CAMEL)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether a message gives any option. Most that have headers of Cacheport's have only an id, or an earlier step's counts. */
    public static boolean isAnyIn(Message message) {
        if (message.hasHeaders()) {
            for (String name : message.getHeaders().keySet()) {
                for (MessageOption option : ALL) {
                    // They all start alike, so the last letter is compared first.
                    int last = name.length() - 1;
                    if (last == option.header.length() - 1
                            && name.regionMatches(true, last, option.header, last, 1)
                            && name.equalsIgnoreCase(option.header)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Returns the text of {@link #DEFAULTS} for some values, by the names of their fields. */
    public static String defaults(Map<String, String> values) {
        return values.entrySet().stream()
                .map(value -> Json.quote(value.getKey()) + ":" + Json.quote(value.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** Returns the Camel header that gives it. */
    public String header() {
        return header;
    }

    /** Returns the JMS property that gives it. */
    public String property() {
        return propertyOf(header);
    }

    /** Returns the ports that it is for. */
    public Set<Port> ports() {
        return ports;
    }

    @Override
    public String toString() {
        return nameOf(header);
    }

    static String propertyOf(String header) {
        return "cache" + header.substring(PREFIX.length());
    }

    static String nameOf(String header) {
        return Character.toLowerCase(header.charAt(PREFIX.length())) + header.substring(PREFIX.length() + 1);
    }
}
