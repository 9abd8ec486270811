package io.cacheport.memory;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Bytes that wait on disk, so that they take no heap. One writer appends them, and any number of readers then read
 * them, each at its own position.
 *
 * <p>The file is private to its owner, and the operating system removes it when it is closed or the process ends, even
 * by a kill. On Unix it has no name from the moment that it is opened. As with any file channel, an interrupt of a
 * thread that reads or writes closes the spool.
 */
public final class Spool implements Closeable {
    /** The JDK copies each transfer through a direct buffer of the same size, which the thread then keeps. */
    private static final int LARGEST_TRANSFER = 64 << 10;

    private final FileChannel file;

    /** Makes an empty spool in {@code java.io.tmpdir}. */
    public Spool() throws IOException {
        file = FileChannel.open(newFile(), READ, WRITE, DELETE_ON_CLOSE);
    }

    private static Path newFile() throws IOException {
        return Files.createTempFile("cacheport-", ".spool");
    }

    /** Writes some bytes. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Opens a file, and holds it open. */
    public interface Opener<T> {
        T open(File file) throws IOException;
    }

    /** Spools bytes for a library that opens only files by name. The name is gone as soon as the library has the file. */
    public static <T> T byName(Content content, Opener<T> opener) throws IOException {
        Path file = newFile();
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                content.writeTo(out);
            }
            return opener.open(file.toFile());
        } finally {
            Files.deleteIfExists(file);
        }
    }

    /** Returns a stream that appends, with no buffer. Closing it leaves the spool open. */
    public OutputStream output() {
        return new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; ) {
                    done += file.write(
                            ByteBuffer.wrap(bytes, offset + done, Math.min(length - done, LARGEST_TRANSFER)));
                }
            }
        };
    }

    /** Returns how many bytes have been written. */
    public long size() throws IOException {
        return file.size();
    }

    /** Returns a stream from the first byte. Closing it leaves the spool open. */
    public InputStream open() {
        return new Input();
    }

    /** Returns a stream from the first byte, which closes the spool when it is closed. */
    public InputStream openOnce() {
        return new Input() {
            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private class Input extends BulkInputStream {
        private long position;

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int read = file.read(ByteBuffer.wrap(buffer, offset, Math.min(length, LARGEST_TRANSFER)), position);
            position += Math.max(read, 0);
            return read;
        }

        @Override
        public int available() throws IOException {
            return (int) Math.min(file.size() - position, Integer.MAX_VALUE);
        }
    }
}
