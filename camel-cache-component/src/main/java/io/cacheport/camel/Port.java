package io.cacheport.camel;

import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet.Kind;
import io.cacheport.value.Words;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways in and out of a cache. A port's {@code toString} is its name in endpoints, queues and URLs. */
public enum Port {
    /** Adds, updates and looks up. */
    INPUT(Kind.TABLE),
    /** Looks up, whatever data is given. */
    LOOKUP(Kind.TABLE),
    /** Sets cached data fields on records that hold the key. */
    ENRICH(Kind.TABLE),
    /** Always writes: a null drops the stored value, and other fields are passed over. */
    PUT(Kind.TABLE),
    /** Makes the message the whole table. */
    REPLACE(Kind.TABLE),
    /** Loads the table from its source now. */
    REFRESH(Kind.TABLE),
    /** Gives a route the entry whose key the endpoint's options make. It reads no message. */
    GET(Kind.TABLE),
    /** Stores a document. */
    SAVE(Kind.DOCUMENTS),
    /** Gives documents back. */
    READ(Kind.DOCUMENTS),
    /** Deletes entries or documents. */
    DELETE(null),
    /** Empties the cache on every server. */
    CLEAR(null),
    /** Gives a route every entry, as a stream of JSON Lines. It reads no message. */
    EXPORT(Kind.TABLE),
    /** Gives out a copy of every reply except rejections. */
    OUTPUT(null),
    /** Gives out every rejected message. */
    ERROR(null),
    /** Gives out the entries that the threshold or expiry removed. */
    EVICTED(Kind.TABLE),
    /** Gives out every change of the table, in order. */
    CHANGES(Kind.TABLE);

    private final @Nullable Kind onlyFor;

    Port(@Nullable Kind onlyFor) {
        this.onlyFor = onlyFor;
    }

    /** Returns the port that an endpoint's URI names, or throws {@link IllegalArgumentException} if there is none. */
    static Port named(String name) {
        List<String> names = Arrays.stream(values()).map(Port::toString).toList();
        if (!names.contains(name)) {
            throw new IllegalArgumentException(
                    "A cache has no port " + Words.quote(name) + "; " + Words.didYouMean(name, names));
        }
        return Words.constant(Port.class, name);
    }

    /** Returns the ports that take messages for a kind of cache. A server has a queue and a URL for each. */
    public static List<Port> takingMessages(Kind kind) {
        return Arrays.stream(values())
                .filter(port -> port.suits(kind) && !port.givesOut() && port != EXPORT && port != GET)
                .toList();
    }

    /** Whether a route starts from this port, rather than sends to it. */
    public boolean givesOut() {
        return this == OUTPUT || this == ERROR || feed() != null;
    }

    /** Returns the feed whose rows this port gives out, or null if it has no feed. */
    @Nullable
    FeedKind feed() {
        return this == EVICTED ? FeedKind.EVICTED : this == CHANGES ? FeedKind.CHANGES : null;
    }

    /** Whether a message to this port can write or delete. */
    boolean mayWrite() {
        return switch (this) {
            case INPUT, PUT, REPLACE, REFRESH, SAVE, DELETE, CLEAR -> true;
            case LOOKUP, ENRICH, GET, READ, EXPORT, OUTPUT, ERROR, EVICTED, CHANGES -> false;
        };
    }

    /** Whether its reply is a few counts in JSON, whatever the format of the message. */
    public boolean answersWithCounts() {
        return this == CLEAR || this == REPLACE || this == REFRESH;
    }

    /** Whether a cache of this kind has the port. */
    public boolean suits(Kind kind) {
        return onlyFor == null || onlyFor == kind;
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
