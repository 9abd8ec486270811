package io.cacheport.store.roster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.persist.Database;
import io.cacheport.persist.ServerRows;
import io.cacheport.shard.TermRecord;
import io.cacheport.store.Membership;
import io.cacheport.store.RetryLater;
import io.cacheport.store.term.TermRegistry;
import io.cacheport.time.FakeClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

/** Each server is a letter, and each side a word. */
class DatabaseDeciderTest {
    private static final TermRecord TERM = new TermRecord(1, 7, 0, 1);

    private final FakeClock clock = new FakeClock(0);
    private final Map<String, Database> connections = new HashMap<>();
    private final Map<String, DatabaseDecider> deciders = new HashMap<>();
    private final Set<String> closed = new HashSet<>();

    @TempDir
    Path folder;

    private final class Letters implements Side {
        private final String word;

        Letters(String word) {
            this.word = word;
        }

        @Override
        public long name() {
            return word.hashCode();
        }

        @Override
        public List<Peer> peers() {
            return word.chars()
                    .mapToObj(Character::toString)
                    .map(id -> new Peer(id, id, id + ":1", true))
                    .toList();
        }

        @Override
        public List<RosterReport> tell(RosterReport report) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean findsClosed(String address) {
            return closed.contains(address);
        }
    }

    @AfterEach
    void disconnect() {
        connections.values().forEach(Database::close);
    }

    private DatabaseDecider start(Peer peer) {
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl("jdbc:sqlite:" + folder.resolve("cluster.db"));
        connections.put(peer.id(), new Database(source, clock));
        return new DatabaseDecider(peer, new ServerRows(connections.get(peer.id())), clock);
    }

    /** Lets seconds pass, in which the servers of each side hear each other and beat. */
    private void pass(int seconds, String... sides) {
        for (int second = 0; second < seconds; second++) {
            clock.advance(Duration.ofSeconds(1));
            for (String word : sides) {
                Side side = new Letters(word);
                for (Peer peer : side.peers()) {
                    DatabaseDecider decider = deciders.computeIfAbsent(peer.id(), unused -> start(peer));
                    side.seats().forEach(decider::hear);
                    decider.tick();
                    decider.confer(side);
                }
            }
        }
    }

    private List<String> serving() {
        return deciders.keySet().stream()
                .filter(id -> deciders.get(id).lapses() != Membership.LAPSED)
                .sorted()
                .toList();
    }

    private TermRegistry.Statement testimony(String side, TermRecord begun) {
        return deciders.get(side.substring(0, 1))
                .witness(new Letters(side), new TermRegistry.Inquiry("pairs/0", 0, begun))
                .get();
    }

    @Test
    void aServerThatCannotReachTheFirstWaitsAndSaysWhatToSet() {
        pass(10, "A", "B");

        assertThat(serving()).containsExactly("A");
        assertThat(deciders.get("B").whyWaiting(new Letters("B"))).contains("A:1", "clusterHost");
    }

    @Test
    void theLargerSideOfASplitWinsAndBeginsNoTermUntilTheOtherHasStopped() {
        pass(2, "ABC");
        pass(1, "A", "BC");
        assertThatThrownBy(() -> testimony("BC", TERM)).isInstanceOf(RetryLater.class);

        pass(2, "A", "BC");
        assertThat(serving()).containsExactly("B", "C");
        assertThat(testimony("BC", TERM).size()).isEqualTo(3);
    }

    @Test
    void withoutTheDatabaseServersGoOnOnlyWhileAllHearEachOther() {
        pass(2, "AB");
        disconnect();
        pass(10, "AB");
        assertThat(serving()).containsExactly("A", "B");

        pass(3, "A", "B");
        pass(2, "AB");
        assertThat(serving()).isEmpty();
    }

    @Test
    void aServerThatWasLeftBehindLearnsOfLaterTermsButANewClusterForgetsThem() {
        pass(2, "AB");
        pass(3, "A", "B");
        testimony("A", TERM);

        pass(5, "B");
        assertThat(serving()).containsExactly("B");
        assertThat(testimony("B", TermRecord.NONE).known()).containsExactly(TERM);

        closed.addAll(List.of("A:1", "B:1"));
        pass(5, "C");
        assertThat(serving()).containsExactly("C");
        assertThat(testimony("C", TermRecord.NONE).known()).containsExactly(TermRecord.NONE);
    }

    @Test
    void aNewcomerBeginsNoShardEmptyThatASilentServerMayStillHold() {
        pass(2, "AB");
        testimony("AB", TERM);

        closed.add("A:1");
        pass(5, "C");

        assertThat(serving()).containsExactly("C");
        assertThat(testimony("C", TermRecord.NONE).known()).containsExactly(TERM);
        assertThat(testimony("C", TermRecord.NONE).size()).isGreaterThan(1);
    }

    @Test
    void aServerThatIsRestartedOnItsOwnPortKnowsThatItsLastRunHasEnded() {
        pass(2, "A");
        testimony("A", TERM);

        deciders.put("B", start(new Peer("B", "B", "A:1", true)));
        pass(5, "B");

        assertThat(testimony("B", TermRecord.NONE).known()).containsExactly(TermRecord.NONE);
    }
}
