package io.cacheport.documents;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import com.hazelcast.query.Predicate;
import java.io.IOException;
import java.util.Map;

/** What members are asked about all the heads that they own. Hazelcast calls the empty constructors, then readData. */
final class Queries {
    private Queries() {}

    /** The heads whose key fits a pattern. */
    @SuppressWarnings("NullAway.Init")
    static final class Matching implements Predicate<String, byte[]>, DataSerializable {
        private Like like;

        Matching() {}

        Matching(Like like) {
            this.like = like;
        }

        @Override
        public boolean apply(Map.Entry<String, byte[]> entry) {
            return like.matches(entry.getKey());
        }

        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            like.write(out);
        }

        @Override
        public void readData(ObjectDataInput in) throws IOException {
            like = Like.read(in);
        }
    }

    /** The expired documents, and the tombstones that are due within some time from now. */
    static final class Due implements Predicate<String, byte[]>, DataSerializable {
        private long tombstonesWithin;

        Due() {}

        Due(long tombstonesWithin) {
            this.tombstonesWithin = tombstonesWithin;
        }

        @Override
        public boolean apply(Map.Entry<String, byte[]> entry) {
            Head head = Head.of(entry.getValue());
            return head.due() - System.currentTimeMillis() <= (head.form() == null ? tombstonesWithin : 0);
        }

        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            out.writeLong(tombstonesWithin);
        }

        @Override
        public void readData(ObjectDataInput in) throws IOException {
            tombstonesWithin = in.readLong();
        }
    }

    /** How many documents there are, and their bytes. */
    static final class Census implements Aggregator<Map.Entry<String, byte[]>, long[]>, DataSerializable {
        private long documents;
        private long bytes;

        @Override
        public void accumulate(Map.Entry<String, byte[]> entry) {
            Head head = Head.of(entry.getValue());
            if (head.isLive(System.currentTimeMillis())) {
                documents++;
                bytes += Occupancy.weight(entry.getKey(), entry.getValue()) + (head.chunks() > 0 ? head.size() : 0);
            }
        }

        @Override
        @SuppressWarnings("rawtypes") // as Hazelcast declares it
        public void combine(Aggregator other) {
            documents += ((Census) other).documents;
            bytes += ((Census) other).bytes;
        }

        @Override
        public long[] aggregate() {
            return new long[] {documents, bytes};
        }

        @Override
        public void writeData(ObjectDataOutput out) throws IOException {
            out.writeLong(documents);
            out.writeLong(bytes);
        }

        @Override
        public void readData(ObjectDataInput in) throws IOException {
            documents = in.readLong();
            bytes = in.readLong();
        }
    }
}
