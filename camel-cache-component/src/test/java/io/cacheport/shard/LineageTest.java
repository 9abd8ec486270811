package io.cacheport.shard;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.cacheport.sheet.Sheet;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The table of cases in {@link Lineage}, row by row. */
class LineageTest {
    private static final Sheet SHEET = pairs().build();
    private static final Sheet PERSISTENT = pairs().persist().build();
    private static final Sheet OTHER_KIND =
            Sheet.named("t").kind(Sheet.Kind.DOCUMENTS).build();

    private record Counts(long history, long discardedWrites, long losses) {}

    /** Returns a copy that has had so many writes in each term of a history. */
    private static Lineage.Copy copy(Sheet sheet, long history, int... writesByTerm) {
        Lineage lineage = new Lineage();
        for (int term = 1; term <= writesByTerm.length; term++) {
            lineage.succeed(lineage.nextTerm(sheet, 0, history, history * 1000 + term, List.of(), false));
            IntStream.range(0, writesByTerm[term - 1]).forEach(write -> lineage.countWrite());
        }
        long commits = (long) writesByTerm.length + IntStream.of(writesByTerm).sum();
        return new Lineage.Copy(new Position(history, writesByTerm.length, commits), sheet, lineage);
    }

    private static Lineage.Copy copy(long history, int... writesByTerm) {
        return copy(SHEET, history, writesByTerm);
    }

    /** Returns a copy after it has taken over history 9. */
    private static Lineage.Copy heir(Lineage.Copy older) {
        Position position = older.supersede(copy(9, 0)).position();
        return new Lineage.Copy(position, SHEET, older.lineage());
    }

    private static Lineage.Copy written(Lineage.Copy copy) {
        copy.lineage().countWrite();
        return copy;
    }

    static Stream<Arguments> cases() {
        int[] manyTerms = IntStream.generate(() -> 1).limit(70).toArray();
        return Stream.of(
                argumentSet("same history, later term", copy(1, 2, 1), copy(1, 6), new Counts(1, 4, 0)),
                argumentSet("same term, more commits", copy(1, 3), copy(1, 2), new Counts(1, 0, 0)),
                argumentSet("same history, forgotten terms", copy(1, manyTerms), copy(1, 1, 1), new Counts(1, 0, 0)),
                argumentSet("heir of an earlier copy", copy(1, 2, 1), heir(copy(1, 2)), new Counts(9, 0, 0)),
                argumentSet("heir of a later copy", heir(copy(1, 2, 1)), copy(1, 5), new Counts(9, 3, 0)),
                argumentSet("heir of a later history", heir(copy(2, 1)), copy(1, 5), new Counts(9, 0, 1)),
                argumentSet("former heir", written(heir(copy(1, 2))), copy(1, 2, 1), new Counts(9, 0, 1)),
                argumentSet("newer with a write", copy(2, 1), copy(1, 5, 5), new Counts(2, 0, 1)),
                argumentSet("newer with a write, older with none", copy(2, 1), copy(1, 0), new Counts(2, 0, 0)),
                argumentSet("newer of another kind", copy(OTHER_KIND, 2, 0), copy(1, 5), new Counts(2, 0, 1)),
                argumentSet("newer with no write", copy(1, 5), copy(2, 0, 0), new Counts(2, 0, 0)),
                argumentSet("persistent", copy(PERSISTENT, 1, 2, 1), copy(PERSISTENT, 1, 6), new Counts(1, 0, 0)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aMergeKeepsOneCopyWhicheverArrivesAndCountsWhatOnlyTheOtherHad(
            Lineage.Copy winner, Lineage.Copy loser, Counts expected) throws IOException {
        Lineage.Copy kept = moved(winner);
        Lineage.Copy dropped = moved(loser);
        assertThat(kept.outranks(dropped)).isTrue();
        assertThat(dropped.outranks(kept)).isFalse();

        Position position = kept.supersede(dropped).position();

        Lineage after = moved(kept).lineage();
        assertThat(new Counts(position.history(), after.discardedWrites(), after.losses()))
                .isEqualTo(expected);
        assertThat(position).isGreaterThanOrEqualTo(kept.position()).isGreaterThanOrEqualTo(dropped.position());

        // A member that knew the dropped copy's history does not make the next term count that history again.
        List<TermRecord> known = List.of(new TermRecord(dropped.position().history(), 1, 0, 3));
        assertThat(after.nextTerm(SHEET, 0, position.history(), 0, known, false).losses())
                .isEqualTo(expected.losses());
    }

    /** Returns a copy as another member reads it. */
    private static Lineage.Copy moved(Lineage.Copy copy) throws IOException {
        Lineage read = new Lineage();
        read.read(new DataInputStream(new ByteArrayInputStream(Image.bytesOf(copy.lineage()::write))));
        return new Lineage.Copy(copy.position(), copy.sheet(), read);
    }
}
