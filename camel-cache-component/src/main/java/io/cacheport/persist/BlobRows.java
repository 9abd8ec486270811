package io.cacheport.persist;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Stores a stream of bytes as rows. Each row ends in a checksum, as SQLite does not notice a changed byte. */
final class BlobRows {
    private static final int PIECE_BYTES = 256 << 10;

    private BlobRows() {}

    static byte[] withChecksum(byte[] bytes, int length) {
        byte[] content = Arrays.copyOf(bytes, length + Integer.BYTES);
        ByteBuffer.wrap(content).putInt(length, checksum(bytes, length));
        return content;
    }

    /** Returns the bytes that {@link #withChecksum} was given. */
    static byte[] withoutChecksum(byte @Nullable [] content) throws IOException {
        ByteBuffer checked = checked(content);
        byte[] bytes = new byte[checked.remaining()];
        checked.get(bytes);
        return bytes;
    }

    private static ByteBuffer checked(byte @Nullable [] row) throws IOException {
        byte[] content = requireNonNullElse(row, new byte[0]);
        int length = content.length - Integer.BYTES;
        if (length < 0 || ByteBuffer.wrap(content).getInt(length) != checksum(content, length)) {
            throw new IOException("a row fails its checksum");
        }
        return ByteBuffer.wrap(content, 0, length);
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    /** Stores a piece. */
    interface Sink {
        void accept(int number, byte[] content) throws SQLException;
    }

    /** Cuts what is written into pieces. Closing it stores the last. */
    static final class Output extends OutputStream {
        private final Sink sink;
        private byte[] buffer = new byte[512];
        private int length;
        private int pieces;

        Output(Sink sink) {
            this.sink = sink;
        }

        @Override
        public void write(int b) throws IOException {
            makeRoom();
            buffer[length++] = (byte) b;
        }

        @Override
        public void write(byte[] bytes, int offset, int count) throws IOException {
            for (int done = 0; done < count; ) {
                makeRoom();
                int some = Math.min(count - done, buffer.length - length);
                System.arraycopy(bytes, offset + done, buffer, length, some);
                length += some;
                done += some;
            }
        }

        private void makeRoom() throws IOException {
            if (length == PIECE_BYTES) {
                close();
            } else if (length == buffer.length) {
                buffer = Arrays.copyOf(buffer, 2 * length);
            }
        }

        @Override
        public void close() throws IOException {
            try {
                sink.accept(pieces++, withChecksum(buffer, length));
                length = 0;
            } catch (SQLException e) {
                throw new IOException(e);
            }
        }
    }

    /** Reads the first column of some rows, end to end. */
    static final class Input extends InputStream {
        private final ResultSet rows;
        private ByteBuffer piece = ByteBuffer.allocate(0);

        Input(ResultSet rows) {
            this.rows = rows;
        }

        @Override
        public int read() throws IOException {
            return hasMore() ? piece.get() & 0xff : -1;
        }

        @Override
        public int read(byte[] bytes, int offset, int count) throws IOException {
            if (!hasMore()) {
                return -1;
            }
            int some = Math.min(count, piece.remaining());
            piece.get(bytes, offset, some);
            return some;
        }

        private boolean hasMore() throws IOException {
            try {
                while (!piece.hasRemaining() && rows.next()) {
                    piece = checked(rows.getBytes(1));
                }
                return piece.hasRemaining();
            } catch (SQLException e) {
                throw new IOException(e);
            }
        }
    }
}
