package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.operation.EndpointOptions;
import io.cacheport.camel.operation.EntryExpressions;
import io.cacheport.camel.operation.TablePlan;
import io.cacheport.documents.LookupType;
import io.cacheport.engine.Counter;
import io.cacheport.format.Format;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.camel.Category;
import org.apache.camel.Consumer;
import org.apache.camel.MultipleConsumersSupport;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.api.management.ManagedAttribute;
import org.apache.camel.api.management.ManagedResource;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;
import org.jspecify.annotations.Nullable;

/** Write, look up and delete the entries of an exact lookup table, or keep documents of any size. */
@ManagedResource(description = "A port of a cache")
@UriEndpoint(
        firstVersion = "0.1.0",
        scheme = "cache",
        title = "Cacheport",
        syntax = "cache:name:port",
        category = Category.CACHE,
        remote = false,
        headersClass = CacheConstants.class)
public final class CacheEndpoint extends DefaultEndpoint implements MultipleConsumersSupport {

    @UriPath(description = "The cache, as its sheet names it.")
    @Metadata(required = true)
    private final String name;

    @UriPath(
            description = "The port. Routes start from output, error, evicted and changes, and send to the others.",
            defaultValue = "input",
            enums =
                    "input,lookup,enrich,put,replace,refresh,get,save,read,delete,clear,export,output,error,evicted,changes")
    private final Port port;

    @UriParam(
            description = "The cache's property sheet, as file:... or classpath:... One endpoint of a cache is enough.")
    @Metadata(supportFileReference = true)
    private @Nullable String sheet;

    @UriParam(
            description =
                    "The format of text and bytes. By default the content type, the file's extension or the first character tells.")
    private @Nullable Format format;

    @UriParam(label = "producer", description = "The format of replies, where it should differ from the request's.")
    private @Nullable Format replyFormat;

    @UriParam(description = "Whether to answer text and bytes with a CacheReply, as Java objects are.")
    private boolean typedReply;

    @UriParam(
            label = "producer",
            description =
                    "What to do with a rejected message: give it to the routes on the error port if there are any, or always throw.",
            defaultValue = "errorPort",
            enums = "errorPort,throw")
    private OnReject onReject = OnReject.ERROR_PORT;

    @UriParam(
            description =
                    "The endpoint that the cache asks for a full key that misses, in place of the sheet's. One endpoint of a cache is enough.")
    private @Nullable String loader;

    @UriParam(
            label = "producer",
            description =
                    "A Simple expression for the key of a table that has one key field, or of a document; with lookupType=like, for a pattern of keys.")
    private @Nullable String key;

    @UriParam(
            label = "producer,documents",
            description = "The part of the body to save: a member's name, or a JSON Pointer.")
    private @Nullable String parseOnly;

    @UriParam(
            label = "producer,documents",
            description = "The most items in one chunk of a list or object of over 20 MB.",
            defaultValue = "5000")
    private int chunkSize = 5000;

    @UriParam(label = "producer,documents", description = "Whether the saved document may be read over HTTP.")
    private boolean readFromApi;

    @UriParam(
            label = "producer,documents",
            description = "Whether the key is that of one document, or a pattern as in SQL.",
            defaultValue = "equals",
            enums = "equals,like")
    private LookupType lookupType = LookupType.EQUALS;

    @UriParam(
            label = "producer,documents",
            description =
                    "Whether a read sees only what was saved with readFromApi, and answers Java objects as JSON. No header can unset it.")
    private boolean apiOnly;

    @UriParam
    private final TableParameters table = new TableParameters();

    @UriParam(
            label = "producer",
            description = "The variable that takes the result. The body and its content type are then left alone.")
    private @Nullable String toVariable;

    @UriParam(
            label = "producer",
            description = "The header that takes the result. The body and its content type are then left alone.")
    private @Nullable String toHeader;

    @UriParam(
            label = "producer",
            defaultValue = "true",
            description =
                    "In a failure handler, whether the step takes back what its message has written to this cache. If so, it applies on every failed delivery, and the next delivery applies those writes again. The default is true; a table with computed fields has none.")
    private @Nullable Boolean undo;

    @UriParam(
            label = "producer",
            defaultValue = "true",
            description =
                    "Whether a message that comes again counts once at this step. If not, the step writes on every delivery.")
    private boolean once = true;

    private volatile @Nullable EndpointOptions options;
    private volatile @Nullable TablePlan plan;

    CacheEndpoint(String uri, CacheComponent component, String name, Port port) {
        super(uri, component);
        this.name = name;
        this.port = port;
    }

    @Override
    public Producer createProducer() {
        if (port.givesOut()) {
            throw new IllegalArgumentException(
                    "A route can't send to the " + port + " port of " + name + "; start one from it");
        }
        return new CacheProducer(this);
    }

    @Override
    public Consumer createConsumer(Processor processor) throws Exception {
        if (!port.givesOut()) {
            throw new IllegalArgumentException("A route can't start from the " + port + " port of " + name
                    + "; send to it, or start from output, error, evicted or changes");
        }
        if (port == Port.CHANGES && format != null && format != Format.JSON) {
            throw new IllegalArgumentException("The changes port of " + name
                    + " gives JSON, or Java objects with typedReply=true; take out format");
        }
        FeedKind feed = port.feed();
        Consumer consumer = feed == null ? new CacheConsumer(this, processor) : new FeedConsumer(this, feed, processor);
        configureConsumer(consumer);
        return consumer;
    }

    /** Starts the cache if need be, and checks that it has this port. */
    void open() {
        if (sheet != null && getCamelContext().isStarted()) {
            getComponent().declare(name, sheet); // a route that is added again gets the endpoint that it had
        }
        Sheet.Kind kind = cache().sheet().kind();
        if (!port.suits(kind)) {
            throw new IllegalArgumentException("Cache " + name + " has no " + port + " port; it has "
                    + Arrays.stream(Port.values())
                            .filter(other -> other.suits(kind))
                            .map(Port::toString)
                            .collect(Collectors.joining(", ")));
        }
        if (port.mayWrite()) {
            getComponent().places().handlers().addWriter(this, cache().sheet(), undo);
        } else if (undo != null) {
            throw new IllegalArgumentException("The " + port + " port of " + name
                    + " writes nothing, so it can't take a write back; take out undo");
        }
        options = readOptions();
        if (kind == Sheet.Kind.TABLE) {
            if (parseOnly != null || lookupType != LookupType.EQUALS || apiOnly) {
                throw new IllegalArgumentException(
                        "Cache " + name + " is a table; parseOnly, lookupType and apiOnly are options for documents");
            }
            if (loader != null) {
                getComponent().loaders().checkOption(cache().sheet(), loader);
            }
            plan = TablePlan.of(options(), table, getCamelContext(), cache().sheet());
        } else if (!table.suitDocuments()) {
            throw new IllegalArgumentException(
                    "Cache " + name + " holds documents; take out the options that are for tables");
        } else if (table.getForgetIds() != null && port != Port.CLEAR) {
            throw new IllegalArgumentException(name + ": the option forgetIds is for clear, not for " + port);
        }
    }

    /**
     * Checks that its options would suit another sheet of a cache.
     *
     * @throws IllegalArgumentException if not
     */
    void check(Sheet next) {
        if (next.kind() == Sheet.Kind.TABLE && port.suits(next.kind())) {
            if (loader != null && next.lookups().matching() != null) {
                throw new IllegalArgumentException("the sheet has \"match\", which " + Matching.TAKES_NO_LOADER);
            }
            TablePlan.of(readOptions(), table, getCamelContext(), next);
        }
    }

    private EndpointOptions readOptions() {
        return new EndpointOptions(
                name,
                port,
                format,
                replyFormat,
                typedReply,
                key,
                key == null ? null : EntryExpressions.parse(getCamelContext(), key),
                parseOnly,
                chunkSize,
                readFromApi,
                lookupType,
                apiOnly,
                Boolean.TRUE.equals(table.getForgetIds()));
    }

    /** Returns the plan of this endpoint's options for the sheet in force, which may have changed since start-up. */
    @SuppressWarnings("ReferenceEquality") // the fields of an equal sheet are other objects
    TablePlan plan(Sheet running) {
        TablePlan known = plan;
        if (known == null || known.sheet() != running) {
            known = TablePlan.of(options(), table, getCamelContext(), running);
            plan = known;
        }
        return known;
    }

    /** Returns the options as they were when the endpoint was opened. */
    EndpointOptions options() {
        return requireNonNull(options);
    }

    Cache cache() {
        return getComponent().cache(name);
    }

    @Override
    public CacheComponent getComponent() {
        return (CacheComponent) super.getComponent();
    }

    @Override
    public boolean isMultipleConsumersSupported() {
        return true;
    }

    @Override
    public boolean isRemote() {
        return false;
    }

    @ManagedAttribute(description = "Entries or documents in the cache")
    public long getSize() {
        return cache().size().entries();
    }

    @ManagedAttribute(description = "Estimated heap that one copy of the cache takes, in bytes")
    public long getBytes() {
        return cache().size().bytes();
    }

    @ManagedAttribute(description = "Entries or documents that this server has found")
    public long getHits() {
        return cache().count(Counter.HITS);
    }

    @ManagedAttribute(description = "Lookups of this server that found nothing")
    public long getMisses() {
        return cache().count(Counter.MISSES);
    }

    @ManagedAttribute(description = "Entries or documents that this server has added")
    public long getAdds() {
        return cache().count(Counter.ADDS);
    }

    @ManagedAttribute(description = "Entries or documents that this server has written over")
    public long getUpdates() {
        return cache().count(Counter.UPDATES);
    }

    @ManagedAttribute(description = "Entries or documents that this server has deleted")
    public long getDeletes() {
        return cache().count(Counter.DELETES);
    }

    @ManagedAttribute(description = "Entries or documents that this server has removed by threshold or expiry")
    public long getEvictions() {
        return cache().count(Counter.EVICTIONS);
    }

    @ManagedAttribute(description = "Writes that this server has only answered, as they had been applied before")
    public long getRepeats() {
        return cache().count(Counter.REPEATS);
    }

    @ManagedAttribute(description = "Messages that this server has rejected")
    public long getRejections() {
        return cache().count(Counter.REJECTIONS);
    }

    @ManagedAttribute(description = "The cache")
    public String getName() {
        return name;
    }

    public Port getPort() {
        return port;
    }

    public @Nullable String getSheet() {
        return sheet;
    }

    public void setSheet(@Nullable String sheet) {
        this.sheet = sheet;
    }

    public @Nullable Format getFormat() {
        return format;
    }

    public void setFormat(@Nullable Format format) {
        this.format = format;
    }

    public @Nullable Format getReplyFormat() {
        return replyFormat;
    }

    public void setReplyFormat(@Nullable Format replyFormat) {
        this.replyFormat = replyFormat;
    }

    public boolean isTypedReply() {
        return typedReply;
    }

    public void setTypedReply(boolean typedReply) {
        this.typedReply = typedReply;
    }

    public OnReject getOnReject() {
        return onReject;
    }

    public void setOnReject(OnReject onReject) {
        this.onReject = onReject;
    }

    public @Nullable String getLoader() {
        return loader;
    }

    public void setLoader(@Nullable String loader) {
        this.loader = loader;
    }

    public @Nullable String getKey() {
        return key;
    }

    public void setKey(@Nullable String key) {
        this.key = key;
    }

    public @Nullable String getParseOnly() {
        return parseOnly;
    }

    public void setParseOnly(@Nullable String parseOnly) {
        this.parseOnly = parseOnly;
    }

    public int getChunkSize() {
        return chunkSize;
    }

    public void setChunkSize(int chunkSize) {
        this.chunkSize = chunkSize;
    }

    public boolean isReadFromApi() {
        return readFromApi;
    }

    public void setReadFromApi(boolean readFromApi) {
        this.readFromApi = readFromApi;
    }

    public LookupType getLookupType() {
        return lookupType;
    }

    public void setLookupType(LookupType lookupType) {
        this.lookupType = lookupType;
    }

    public boolean isApiOnly() {
        return apiOnly;
    }

    public void setApiOnly(boolean apiOnly) {
        this.apiOnly = apiOnly;
    }

    public TableParameters getTable() {
        return table;
    }

    public @Nullable String getToVariable() {
        return toVariable;
    }

    public void setToVariable(@Nullable String toVariable) {
        this.toVariable = toVariable;
    }

    public @Nullable Boolean getUndo() {
        return undo;
    }

    public void setUndo(@Nullable Boolean undo) {
        this.undo = undo;
    }

    public boolean isOnce() {
        return once;
    }

    public void setOnce(boolean once) {
        this.once = once;
    }

    public @Nullable String getToHeader() {
        return toHeader;
    }

    public void setToHeader(@Nullable String toHeader) {
        this.toHeader = toHeader;
    }
}
