package io.cacheport.server.broker;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cacheport.memory.BulkInputStream;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.qpid.proton.codec.EncodingCodes;

/** The bytes of an AMQP body's data sections, one after another. Artemis itself reads only the first. */
final class DataSections extends BulkInputStream {
    private static final long CODE = 0x75;
    private static final String NAME = "amqp:data:binary";

    private final DataInputStream wire;
    private long leftOfSection;
    private boolean ended;

    /** Reads an encoded message, starting at its first data section. */
    DataSections(InputStream encoded) {
        wire = new DataInputStream(new BufferedInputStream(encoded));
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        while (leftOfSection == 0) {
            ended = ended || wire.read() != EncodingCodes.DESCRIBED_TYPE_INDICATOR || !readsDataDescriptor();
            if (ended) {
                return -1;
            }
            leftOfSection = readLength();
        }
        int count = wire.read(into, from, (int) Math.min(length, leftOfSection));
        if (count < 0) {
            throw new EOFException("a data section is shorter than it says");
        }
        leftOfSection -= count;
        return count;
    }

    private boolean readsDataDescriptor() throws IOException {
        return switch (wire.readByte()) {
            case EncodingCodes.SMALLULONG -> wire.readUnsignedByte() == CODE;
            case EncodingCodes.ULONG -> wire.readLong() == CODE;
            case EncodingCodes.SYM8 -> readsName(wire.readUnsignedByte());
            case EncodingCodes.SYM32 -> readsName(wire.readInt());
            default -> false;
        };
    }

    private boolean readsName(int length) throws IOException {
        return length == NAME.length() && new String(wire.readNBytes(length), US_ASCII).equals(NAME);
    }

    private long readLength() throws IOException {
        return switch (wire.readByte()) {
            case EncodingCodes.NULL -> 0;
            case EncodingCodes.VBIN8 -> wire.readUnsignedByte();
            case EncodingCodes.VBIN32 -> Integer.toUnsignedLong(wire.readInt());
            default -> throw new IOException("a data section holds no bytes");
        };
    }

    @Override
    public void close() throws IOException {
        wire.close();
    }
}
