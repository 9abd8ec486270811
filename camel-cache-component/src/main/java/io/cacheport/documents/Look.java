package io.cacheport.documents;

import com.hazelcast.core.ReadOnly;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the start of a value, with its owner's time: a value's times are only ever compared with that clock. */
final class Look implements EntryProcessor<String, byte[], byte[]>, ReadOnly, DataSerializable {
    static final int WHOLE = Integer.MAX_VALUE;

    private int bytes;

    /** What was seen, and when. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Sight(long now, byte @Nullable [] value) {
        static Sight of(byte[] answer) {
            return new Sight(
                    ByteBuffer.wrap(answer).getLong(),
                    answer.length == Long.BYTES ? null : Arrays.copyOfRange(answer, Long.BYTES, answer.length));
        }
    }

    Look() {}

    Look(int bytes) {
        this.bytes = bytes;
    }

    @Override
    public byte[] process(Map.Entry<String, byte[]> entry) {
        byte[] value = entry.getValue() == null ? new byte[0] : entry.getValue();
        int length = Math.min(value.length, bytes);
        return ByteBuffer.allocate(Long.BYTES + length)
                .putLong(System.currentTimeMillis())
                .put(value, 0, length)
                .array();
    }

    @Override
    public @Nullable EntryProcessor<String, byte[], byte[]> getBackupProcessor() {
        return null;
    }

    @Override
    public void writeData(ObjectDataOutput out) throws IOException {
        out.writeInt(bytes);
    }

    @Override
    public void readData(ObjectDataInput in) throws IOException {
        bytes = in.readInt();
    }
}
