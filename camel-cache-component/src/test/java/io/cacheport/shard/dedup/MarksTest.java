package io.cacheport.shard.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MarksTest {
    private static final long FAR = 1L << 40;

    private static Marks copyOf(Marks marks, boolean isBounded) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        marks.write(new DataOutputStream(bytes));
        Marks copy = new Marks(isBounded);
        copy.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        return copy;
    }

    @Test
    void theMarksOfAFileAreExactHoweverManyThereAre() throws IOException {
        Random random = new Random(1);
        Marks marks = new Marks(false);
        BitSet model = new BitSet();
        for (int number = 0; number < 2_000_000; number++) {
            if (number < 500_000 || random.nextInt(10) > 0) {
                marks.add(number);
                model.set(number);
            }
        }
        random.ints(1000, 0, 2_000_000).forEach(number -> {
            marks.remove(number);
            model.clear(number);
        });
        Marks copy = copyOf(marks, false);

        assertThat(LongStream.range(0, 2_100_000).filter(number -> copy.contains(number) != model.get((int) number)))
                .isEmpty();
    }

    @Test
    void aPartitionIsExactForItsLatestMillionOffsetsAndItsMemoryStopsGrowing() throws IOException {
        Marks marks = new Marks(true);
        LongStream.range(0, 2_000_000).filter(n -> n % 7 > 0).forEach(n -> marks.add(FAR + n));
        long bytes = marks.bytes();
        LongStream.range(2_000_000, 8_000_000).filter(n -> n % 7 > 0).forEach(n -> marks.add(FAR + n));
        Marks copy = copyOf(marks, true);

        assertThat(marks.bytes()).isLessThan(150_000).isLessThanOrEqualTo(bytes + 8192);
        assertThat(LongStream.range(7_000_000, 8_000_000).filter(n -> copy.contains(FAR + n) != (n % 7 > 0)))
                .isEmpty();
        assertThat(LongStream.range(0, 7_000_000).filter(n -> n % 7 > 0 && !copy.contains(FAR + n)))
                .isEmpty();
    }

    @Test
    void whatCameBeforeTheFirstRecordCanStillBeRead() {
        Marks marks = new Marks(true);
        LongStream.range(1_500_000, 4_000_000).filter(n -> n % 2 == 0).forEach(marks::add);

        for (long offset = 0; offset < 1_500_000; offset += 2) {
            if (marks.contains(offset)) {
                throw new AssertionError(offset + " was never applied");
            }
            marks.add(offset);
        }
        assertThat(marks.contains(1_500_000)).isTrue();
    }

    @Test
    void recordsThatLieFarApartTakeBoundedMemoryAndAreAllKnown() {
        Marks marks = new Marks(true);
        LongStream.range(0, 5000).forEach(n -> marks.add(n * 200_000));

        assertThat(marks.bytes()).isLessThan(250_000);
        assertThat(LongStream.range(0, 5000).filter(n -> !marks.contains(n * 200_000)))
                .isEmpty();
    }
}
