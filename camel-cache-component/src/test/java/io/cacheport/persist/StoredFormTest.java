package io.cacheport.persist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Entry;
import io.cacheport.table.Messages;
import io.cacheport.table.Table;
import io.cacheport.time.Clock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

/**
 * Holds what is stored to a sample of each version: a line for each commit, and then one for the checkpoint. Never write
 * the sample of a released version anew. If a test fails, follow the note in {@link StoredForm}.
 */
class StoredFormTest {
    private static final HexFormat HEX = HexFormat.of();

    private final SampleShard sample = new SampleShard();

    private static List<String> lines(int version) throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/stored/form-" + version + ".hex"));
    }

    private static InputStream input(String hex) {
        return new ByteArrayInputStream(HEX.parseHex(hex));
    }

    @Test
    void whatIsWrittenIsTheSampleOfItsVersionByteForByte() throws IOException {
        List<String> written = new ArrayList<>();
        for (Response.Applied commit : sample.commits) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            StoredForm.writeCommit(new DataOutputStream(bytes), commit);
            written.add(HEX.formatHex(bytes.toByteArray()));
        }
        written.add(HEX.formatHex(SampleShard.checkpointOf(sample.shard())));
        Path target = Files.write(Path.of("target/form-" + StoredForm.VERSION + ".hex"), written);

        assertThat(written).as("what was written, which is also in %s", target).isEqualTo(lines(StoredForm.VERSION));
    }

    @Test
    void theSampleHasEveryKindOfEffect() {
        assertThat(sample.commits.stream()
                        .<Class<?>>map(applied -> applied.commit().effect().getClass()))
                .containsAll(Stream.of(Effect.class.getDeclaredClasses())
                        .filter(Class::isRecord)
                        .toList());
    }

    @Test
    void version2ReadsAsItWasWritten() throws IOException {
        List<String> lines = lines(2);
        List<Response.Applied> commits = new ArrayList<>();
        for (String line : lines.subList(0, lines.size() - 1)) {
            commits.add(StoredForm.readCommit(input(line)));
        }

        assertThat(commits)
                .usingRecursiveComparison()
                .withEqualsForType(Object::equals, Sheet.class)
                .isEqualTo(sample.commits);
        assertThat(SampleShard.checkpointOf(StoredForm.readCheckpoint(input(lines.get(lines.size() - 1)))
                        .finish()))
                .isEqualTo(SampleShard.checkpointOf(sample.shard()));
    }

    /** Release 0.2.0 wrote these bytes. The server's tests open whole databases of that release. */
    @Test
    void theIdOfASplitMessageInVersion1IsReadAsTodaysFields() throws IOException {
        Commit commit = StoredForm.readCommit(
                        input(
                                "0000000000000000000000000000000000000001000000000000000200000000000000030000000000000004"
                                        + "010100000001710000000000000005000000000000000600000007000000080000000000000009fffffff500"))
                .commit();

        assertThat(commit.idRoom()).isEqualTo(Commit.IdRoom.UNDECIDED);
        assertThat(commit.callId().fingerprints()).isEqualTo(new CallId.Fingerprints(7, 8));
        assertThat(commit.callId().message()).isEqualTo(new CallId.Message(11, true));
    }

    /** Later commits say by a row's number how far a route has come, so a replay must number the rows as 0.2.0 did. */
    @Test
    void anUpdateInVersion1IsReplayedAsOneThatAlwaysHasARowOnChanges() throws IOException {
        Entry entry = Entry.of("1", "a");
        List<Change> twice =
                List.of(new Change(ChangeKind.ADDED, entry, null), new Change(ChangeKind.UPDATED, entry, null));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        StoredForm.writeCommit(
                new DataOutputStream(bytes),
                new Response.Applied(
                        List.of(),
                        2,
                        new Commit(Position.NONE, 0, null, Commit.IdRoom.NO_ID, new Effect.Write(), twice)));
        // Version 1 of so plain a commit lacks only the byte that gives the version.
        Commit old = StoredForm.readCommit(
                        input(HEX.formatHex(bytes.toByteArray()).substring(2)))
                .commit();

        assertThat(new Table(Messages.pairs().build()).replay(old.changes(), 0))
                .last()
                .isEqualTo(new Change(ChangeKind.UPDATED_IN_FORM_1, entry, entry));
    }

    @Test
    void aDatabaseThatALaterReleaseUpgradesMeanwhileIsNotTakenForDamaged(@TempDir Path folder) {
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl("jdbc:sqlite:" + folder.resolve("tables.db"));
        try (Database database = new Database(source, Clock.SYSTEM)) {
            ShardRows shard = database.shard("pairs", 0);
            ShardHeader head = shard.headOrNew(Messages.pairs().persist().build());
            database.inTransaction(session -> session.update("INSERT INTO cacheport_format VALUES (99)"));

            assertThatThrownBy(() -> shard.read(head)).hasMessageStartingWith("The database has version 99");
            assertThatThrownBy(() -> shard.fence(head, "us", 1)).hasMessageStartingWith("The database has version 99");
        }
    }
}
