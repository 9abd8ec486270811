package io.cacheport.format.file;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Unpacks every member of a gzip, or fails. The JDK's stream ends quietly at whatever is not a whole header, which would drop
 * the rest of a file that was cut off there, or had text appended.
 */
public final class Gzip extends GZIPInputStream {
    private static final int BUFFER = 64 << 10;
    private static final int TRAILER = 8;

    private final Packed packed;

    /** Where the bytes that the inflater was last given end. */
    private long filledTo;

    private Gzip(Packed packed) throws IOException {
        super(packed, BUFFER);
        this.packed = packed;
    }

    /** Unpacks a stream, which it closes when it is closed, or can't be opened. */
    public static InputStream open(InputStream packed) throws IOException {
        try {
            return new Gzip(new Packed(packed));
        } catch (IOException e) {
            packed.close();
            throw e;
        }
    }

    @Override
    protected void fill() throws IOException {
        super.fill();
        filledTo = packed.count;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int read = super.read(buffer, offset, length);
        if (read < 0) {
            long end = filledTo - inf.getRemaining() + TRAILER;
            // Zeros may follow, as some writers fill their last block.
            while (packed.contentEnd <= end) {
                if (packed.read(buf, 0, buf.length) < 0) {
                    return read;
                }
            }
            throw new ZipException("its last bytes are not a whole gzip");
        }
        return read;
    }

    /** Counts the packed bytes. */
    private static final class Packed extends FilterInputStream {
        long count;

        /** The count at the last byte that was not zero. */
        long contentEnd;

        Packed(InputStream in) {
            super(in);
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int read = in.read(buffer, offset, length);
            int content = read;
            while (content > 0 && buffer[offset + content - 1] == 0) {
                content--;
            }
            contentEnd = content > 0 ? count + content : contentEnd;
            count += Math.max(read, 0);
            return read;
        }

        /** Java 17 reads the next member only if the stream says that bytes are available, which not all do. */
        @Override
        public int available() {
            return 1;
        }
    }
}
