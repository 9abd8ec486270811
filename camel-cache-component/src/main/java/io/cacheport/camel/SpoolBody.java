package io.cacheport.camel;

import io.cacheport.memory.Spool;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;

/**
 * A {@link Spool} as the body of a Camel message. It is a {@link StreamCache}, so a route on the error port can read it
 * again without Camel copying it. The transport that made the spool closes it.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // read by one thread at a time, as any body is
public final class SpoolBody extends FilterInputStream implements StreamCache {
    private final Spool spool;

    /** Takes a spool that has been written in full. */
    public SpoolBody(Spool spool) {
        super(spool.open());
        this.spool = spool;
    }

    Spool spool() {
        return spool;
    }

    @Override
    public void reset() {
        in = spool.open();
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
        spool.open().transferTo(out);
    }

    @Override
    public StreamCache copy(Exchange exchange) {
        return new SpoolBody(spool);
    }

    @Override
    public boolean inMemory() {
        return false;
    }

    @Override
    public long length() {
        try {
            return spool.size();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public long position() {
        return -1; // not known
    }
}
