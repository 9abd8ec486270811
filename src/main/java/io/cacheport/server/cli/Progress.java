package io.cacheport.server.cli;

import io.cacheport.memory.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.jspecify.annotations.Nullable;

/** Shows on one line of a terminal how much of a large file has been read. */
final class Progress implements AutoCloseable {
    private static final long LARGE_BYTES = 4 << 20;
    private static final String CLEAR_LINE = "\r\u001b[K";

    private final @Nullable PrintStream terminal;
    private final MessageFile message;
    private int shown = -1;

    Progress(@Nullable PrintStream terminal, MessageFile message) {
        this.terminal = terminal;
        this.message = message;
    }

    /** Opens the message's file. Camel can rewind it, so it is never copied into the heap. */
    InputStream open() throws IOException {
        Path path = message.path();
        return path != null && Files.isRegularFile(path) ? new MeteredFile(path) : message.open();
    }

    private void show(long position, long size) {
        if (terminal == null || size < LARGE_BYTES || 100 * position / size == shown) {
            return;
        }
        shown = (int) (100 * position / size);
        terminal.print(CLEAR_LINE + ReplyTable.plain(message.name()) + ": " + shown + "% of " + (size >> 20) + " MiB"
                + (position == size ? ", applying" : ""));
        terminal.flush();
    }

    @Override
    public void close() {
        if (terminal != null && shown >= 0) {
            terminal.print(CLEAR_LINE);
            terminal.flush();
            shown = -1;
        }
    }

    private final class MeteredFile extends BulkInputStream implements StreamCache {
        private final Path path;
        private final FileChannel channel;
        private final long size;
        private long position;

        MeteredFile(Path path) throws IOException {
            this.path = path;
            this.channel = FileChannel.open(path);
            this.size = channel.size();
        }

        @Override
        public int read(byte[] into, int from, int length) throws IOException {
            int count = channel.read(ByteBuffer.wrap(into, from, length), position);
            position += Math.max(count, 0);
            show(position, size);
            return count;
        }

        @Override
        public void reset() {
            position = 0;
        }

        @Override
        public void writeTo(OutputStream out) throws IOException {
            Files.copy(path, out);
        }

        @Override
        public StreamCache copy(Exchange exchange) throws IOException {
            return new MeteredFile(path);
        }

        @Override
        public boolean inMemory() {
            return false;
        }

        @Override
        public long length() {
            return size;
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
