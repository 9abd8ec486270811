package io.cacheport.camel;

import java.util.EnumSet;
import java.util.Set;

/** The options of a table's endpoint that one message may also give. An option's {@code toString} is its name. */
public enum MessageOption {
    /** Where the message's entries or records are: a path such as /order/lines. */
    RECORDS(CacheConstants.RECORDS),
    /** On enrich: FIELD:PATH pairs, with commas between, for the key fields (or one unique field) that a record does not hold under their own names. */
    JOIN(CacheConstants.JOIN),
    /** On enrich: the member or element that takes the data; for a table, what the new columns start with. */
    INTO(CacheConstants.INTO),
    /** On enrich: the data fields to set, with commas between. By default, all. */
    FIELDS(CacheConstants.FIELDS),
    /** On get and enrich: whether to keep going after a miss, or to reject the message as not-found. */
    ON_MISS(CacheConstants.ON_MISS),
    /** On replace: whether a message with no entries empties the table. */
    ALLOW_EMPTY(CacheConstants.ALLOW_EMPTY),
    /** Whether a reply in CSV or TSV puts an apostrophe before a value that a spreadsheet would run. */
    ESCAPE_FORMULAS(CacheConstants.ESCAPE_FORMULAS);

    private static final String PREFIX = "CamelCache";

    private final String header;

    MessageOption(String header) {
        this.header = header;
    }

    /** Returns the Camel header that gives it. */
    public String header() {
        return header;
    }

    /** Returns the JMS property that gives it. */
    public String property() {
        return "cache" + header.substring(PREFIX.length());
    }

    /** Returns the ports that it is for. */
    public Set<Port> ports() {
        return switch (this) {
            case RECORDS -> EnumSet.of(Port.INPUT, Port.LOOKUP, Port.DELETE, Port.PUT, Port.REPLACE, Port.ENRICH);
            case JOIN -> EnumSet.of(Port.ENRICH);
            case INTO -> EnumSet.of(Port.ENRICH);
            case FIELDS -> EnumSet.of(Port.ENRICH);
            case ON_MISS -> EnumSet.of(Port.GET, Port.ENRICH);
            case ALLOW_EMPTY -> EnumSet.of(Port.REPLACE);
            case ESCAPE_FORMULAS ->
                EnumSet.of(Port.INPUT, Port.LOOKUP, Port.DELETE, Port.PUT, Port.ENRICH, Port.EVICTED);
        };
    }

    @Override
    public String toString() {
        return Character.toLowerCase(header.charAt(PREFIX.length())) + header.substring(PREFIX.length() + 1);
    }
}
