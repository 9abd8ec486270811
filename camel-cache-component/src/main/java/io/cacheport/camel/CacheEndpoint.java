package io.cacheport.camel;

import io.cacheport.format.Format;
import io.cacheport.sheet.Sheet;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.camel.Category;
import org.apache.camel.Consumer;
import org.apache.camel.MultipleConsumersSupport;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;
import org.jspecify.annotations.Nullable;

/** Write, look up and delete the entries of an exact lookup table. */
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
            description = "The port. Routes start from output, error and evicted, and send to the others.",
            defaultValue = "input",
            enums = "input,lookup,enrich,save,read,delete,clear,export,output,error,evicted")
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
                    + "; send to it, or start from output, error or evicted");
        }
        Consumer consumer = new CacheConsumer(this, processor);
        configureConsumer(consumer);
        return consumer;
    }

    /** Starts the cache if need be, and checks that it has this port. */
    void open() {
        Sheet.Kind kind = cache().sheet().kind();
        if (!port.suits(kind)) {
            throw new IllegalArgumentException("Cache " + name + " has no " + port + " port; it has "
                    + Arrays.stream(Port.values())
                            .filter(other -> other.suits(kind))
                            .map(Port::toString)
                            .collect(Collectors.joining(", ")));
        }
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
}
