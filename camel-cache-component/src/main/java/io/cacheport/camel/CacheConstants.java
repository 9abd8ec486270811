package io.cacheport.camel;

import org.apache.camel.spi.Metadata;

/**
 * The headers that a cache reads and sets. A header that a cache reads is removed, so it never affects a later step.
 * Only the request id, its queue and the user last as long as the exchange.
 */
public final class CacheConstants {

    /** Read: makes a message that writes safe to repeat. */
    @Metadata(
            label = "producer",
            javaType = "String",
            description =
                    "Makes a message safe to repeat: each of its writes is applied once, and answered the same again. A JMS message needs none.")
    public static final String REQUEST_ID = "CamelCacheRequestId";

    /** Read: who makes the message's changes. */
    @Metadata(
            label = "producer",
            javaType = "String",
            description =
                    "Who makes the message's changes, for the rows of the changes port. The server gives the login.")
    public static final String USER = "CamelCacheUser";

    /** Read: the queue that would redeliver the message. */
    @Metadata(
            label = "producer",
            javaType = "String",
            description =
                    "The queue that would redeliver the message. Its request ids are remembered apart, so other traffic can't push them out.")
    public static final String REQUEST_QUEUE = "CamelCacheRequestQueue";

    /** Read: the format of the reply. */
    @Metadata(
            label = "producer",
            javaType = "io.cacheport.format.Format",
            description = "The format of this message's reply, where it should differ from the request's.")
    public static final String REPLY_FORMAT = "CamelCacheReplyFormat";

    /** Read: the key of a document. */
    @Metadata(
            label = "producer",
            javaType = "String",
            description = "The key of this message's document, or with lookupType=like a pattern of keys.")
    public static final String KEY = "CamelCacheKey";

    /** Read: the part of the body to save. */
    @Metadata(
            label = "producer",
            javaType = "String",
            description = "The part of this message's body to save: a member's name, or a JSON Pointer.")
    public static final String PARSE_ONLY = "CamelCacheParseOnly";

    /** Read: the most items in a chunk. */
    @Metadata(
            label = "producer",
            javaType = "Integer",
            description = "The most items in one chunk, if this message is a list or object of over 20 MB.")
    public static final String CHUNK_SIZE = "CamelCacheChunkSize";

    /** Read: whether the document may be read over HTTP. */
    @Metadata(
            label = "producer",
            javaType = "Boolean",
            description = "Whether this message's document may be read over HTTP.")
    public static final String READ_FROM_API = "CamelCacheReadFromApi";

    /** Read: {@code equals} or {@code like}. */
    @Metadata(
            label = "producer",
            javaType = "String",
            description = "How this message's key picks documents: equals or like.")
    public static final String LOOKUP_TYPE = "CamelCacheLookupType";

    /** Read: the option {@code records}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option records, for this message.")
    public static final String RECORDS = "CamelCacheRecords";

    /** Read: the option {@code join}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option join, for this message.")
    public static final String JOIN = "CamelCacheJoin";

    /** Read: the option {@code into}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option into, for this message.")
    public static final String INTO = "CamelCacheInto";

    /** Read: the option {@code fields}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option fields, for this message.")
    public static final String FIELDS = "CamelCacheFields";

    /** Read: the option {@code matches}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option matches, for this message.")
    public static final String MATCHES = "CamelCacheMatches";

    /** Read: the options {@code default.FIELD}, for one message, as a JSON object. */
    @Metadata(
            label = "producer",
            javaType = "String",
            description =
                    "The options default.FIELD, for this message: a JSON object of plain values, which are never evaluated.")
    public static final String DEFAULTS = "CamelCacheDefaults";

    /** Read: the option {@code onMiss}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option onMiss, for this message.")
    public static final String ON_MISS = "CamelCacheOnMiss";

    /** Read: the option {@code tab}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option tab, for this message.")
    public static final String TAB = "CamelCacheTab";

    /** Read: the option {@code allowEmpty}, for one message. */
    @Metadata(label = "producer", javaType = "Boolean", description = "The option allowEmpty, for this message.")
    public static final String ALLOW_EMPTY = "CamelCacheAllowEmpty";

    /** Read: the option {@code maxDeletes}, for one message. */
    @Metadata(label = "producer", javaType = "String", description = "The option maxDeletes, for this message.")
    public static final String MAX_DELETES = "CamelCacheMaxDeletes";

    /** Read: the option {@code forgetIds}, for one message. */
    @Metadata(label = "producer", javaType = "Boolean", description = "The option forgetIds, for this message.")
    public static final String FORGET_IDS = "CamelCacheForgetIds";

    /** Read: the option {@code escapeFormulas}, for one message. */
    @Metadata(label = "producer", javaType = "Boolean", description = "The option escapeFormulas, for this message.")
    public static final String ESCAPE_FORMULAS = "CamelCacheEscapeFormulas";

    /** Set: how many rows of a table's reply are {@code found}. */
    @Metadata(
            label = "producer",
            javaType = "Integer",
            description = "Set by every table step: how many entries it found.")
    public static final String HITS = "CamelCacheHits";

    /** Set: how many rows of a table's reply are {@code missed}, and how many records to enrich lack their key. */
    @Metadata(
            label = "producer",
            javaType = "Integer",
            description =
                    "Set by every table step: how many entries it missed. On enrich, a record without its full key is a miss.")
    public static final String MISSES = "CamelCacheMisses";

    /** Set: true if the step's write had been applied before, and otherwise absent. */
    @Metadata(
            label = "producer",
            javaType = "Boolean",
            description =
                    "True if the step's write had been applied before, and was only answered. Any other step removes it.")
    public static final String REPEAT = "CamelCacheRepeat";

    /** Set: the cache that a message comes from. */
    @Metadata(label = "consumer", javaType = "String", description = "The cache that the message comes from.")
    public static final String NAME = "CamelCacheName";

    /** Set: the port that the request was sent to. */
    @Metadata(label = "consumer", javaType = "String", description = "The port that the request was sent to.")
    public static final String PORT = "CamelCachePort";

    /** Set: the shard that rows come from. */
    @Metadata(
            label = "consumer",
            javaType = "Integer",
            description = "On changes and evicted: the shard that the rows come from, from 0.")
    public static final String SHARD = "CamelCacheShard";

    /** Set: the code of a rejected message's first fault. */
    @Metadata(label = "consumer", javaType = "String", description = "The code of a rejected message's first fault.")
    public static final String ERROR_CODE = "CamelCacheErrorCode";

    /** Set: the reason of a rejected message's first fault. */
    @Metadata(label = "consumer", javaType = "String", description = "The reason of a rejected message's first fault.")
    public static final String ERROR = "CamelCacheError";

    /**
     * Set, as an exchange property on the {@code output}, {@code changes} and {@code evicted} ports: the rows as a {@link CacheReply}, whatever the body's
     * format.
     */
    public static final String ROWS = "CamelCacheRows";

    private CacheConstants() {}
}
