package io.cacheport.camel;

import io.cacheport.format.common.Body;
import io.cacheport.memory.BulkInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.camel.StreamCache;

/**
 * Lets several readers share a cached stream, each at its own position. {@link StreamCache#copy} won't do: it doubles
 * what is in memory, and has a file deleted when the exchange ends.
 */
final class CachedBytes implements Body.Opener {
    private final StreamCache cached;
    private final InputStream shared;
    private long sharedPosition = -1;

    /** Both arguments are the same object, under its two types. */
    CachedBytes(StreamCache cached, InputStream shared) {
        this.cached = cached;
        this.shared = shared;
    }

    @Override
    public InputStream open() {
        // Each switch between readers rereads the file from its start, so large buffers keep the switches few.
        return cached.inMemory() ? new View() : new BufferedInputStream(new View(), (int) (cached.length() / 16) + 1);
    }

    private final class View extends BulkInputStream {
        private long position;

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            if (sharedPosition != position) {
                cached.reset();
                shared.skipNBytes(position);
            }
            int read = shared.read(buffer, offset, length);
            position += Math.max(read, 0);
            sharedPosition = position;
            return read;
        }

        @Override
        public void close() {
            cached.reset();
            sharedPosition = 0;
        }
    }
}
