package io.cacheport.camel.operation;

import io.cacheport.engine.Export;
import io.cacheport.engine.RunningTable;
import io.cacheport.format.ExportFormat;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.apache.camel.util.IOHelper;

/**
 * An {@link Export} as a {@link StreamCache}, which starts over when reset, so that Camel does not copy it all to make
 * it one.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // read by one thread at a time, as any body is
public final class ExportStream extends FilterInputStream implements StreamCache {
    private final RunningTable cache;
    private final ExportFormat format;

    /** Starts an export as JSON Lines. */
    public ExportStream(RunningTable cache) {
        this(cache, ExportFormat.JSONL);
    }

    public ExportStream(RunningTable cache, ExportFormat format) {
        super(new Export(cache, format.writer()));
        this.format = format;
        this.cache = cache;
    }

    @Override
    public void reset() {
        IOHelper.close(in);
        in = new Export(cache, format.writer());
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
        transferTo(out);
    }

    @Override
    public StreamCache copy(Exchange exchange) {
        return new ExportStream(cache, format);
    }

    @Override
    public boolean inMemory() {
        return false;
    }

    @Override
    public long length() {
        return 0; // not known
    }

    @Override
    public long position() {
        return -1; // not known
    }
}
