package io.cacheport.store.roster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.shard.TermRecord;
import io.cacheport.store.Membership;
import io.cacheport.store.RetryLater;
import io.cacheport.store.StoreException;
import io.cacheport.store.term.TermRegistry;
import io.cacheport.time.FakeClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each server is a letter. Those in lower case have no id of their own. */
class MajorityDeciderTest {
    private final FakeClock clock = new FakeClock(0);
    private final Map<String, MajorityDecider> deciders = new HashMap<>();
    private final Map<String, TermRegistry> terms = new HashMap<>();
    private int reportsLeft = Integer.MAX_VALUE;

    @TempDir
    Path folder;

    private void start(String servers, int size) {
        for (String id : servers.split("", servers.length())) {
            terms.put(id, new TermRegistry(null));
            deciders.put(
                    id,
                    new MajorityDecider(
                            id, size, terms.get(id), new RosterFile(folder.resolve(id)), Duration.ofSeconds(1), clock));
        }
    }

    private Side side(String servers) {
        return new Side() {
            @Override
            public long name() {
                return servers.hashCode();
            }

            @Override
            public List<Peer> peers() {
                return servers.chars()
                        .mapToObj(Character::toString)
                        .map(id -> new Peer(id, id, id, Character.isUpperCase(id.charAt(0))))
                        .toList();
            }

            @Override
            public boolean findsClosed(String address) {
                return !deciders.containsKey(address);
            }

            @Override
            public List<RosterReport> tell(RosterReport report) {
                if (reportsLeft-- <= 0) {
                    throw new RetryLater("the network has split");
                }
                return peers().stream()
                        .map(peer -> deciders.get(peer.seat()).learn(report))
                        .toList();
            }
        };
    }

    /** Lets some servers confer, and returns whether they may serve. */
    private boolean meet(String servers) {
        Side side = side(servers);
        side.peers().forEach(peer -> deciders.get(peer.seat()).confer(side));
        return side.seats().stream().allMatch(id -> deciders.get(id).admits(side));
    }

    private int sizeAt(String server) {
        return deciders.get(server).servers(side(server)).size();
    }

    private void growFromThreeToFive() {
        start("ABC", 3);
        meet("ABC");
        start("DE", 5);
        meet("ABCDE");
    }

    @Test
    void aServerCountsForThreeSecondsAfterItsHeartbeat() {
        start("A", 3);
        MajorityDecider decider = deciders.get("A");
        assertThat(decider.lapses()).isEqualTo(Membership.LAPSED);

        decider.hear("B");
        clock.advance(Duration.ofMillis(2999));
        assertThat(decider.lapses()).isNotEqualTo(Membership.LAPSED);
        clock.advance(Duration.ofMillis(1));
        assertThat(decider.lapses()).isEqualTo(Membership.LAPSED);
    }

    @Test
    void heartbeatsThatAreReadAfterAFreezeDoNotHideIt() {
        start("A", 3);
        MajorityDecider decider = deciders.get("A");
        decider.hear("B");
        long before = decider.lapses();
        clock.advance(Duration.ofSeconds(2));
        decider.hear("B");
        assertThat(decider.lapses()).isEqualTo(before).isNotEqualTo(Membership.LAPSED);

        clock.advance(Duration.ofSeconds(23));
        decider.hear("B");
        assertThat(decider.lapses()).isGreaterThan(before);
    }

    @Test
    void aLiteMemberHasNoVote() {
        MajorityDecider lite =
                new MajorityDecider(null, 3, new TermRegistry(null), RosterStorage.NONE, Duration.ofSeconds(1), clock);
        lite.hear("A");
        assertThat(lite.lapses()).isEqualTo(Membership.LAPSED);
        lite.hear("B");
        assertThat(lite.lapses()).isNotEqualTo(Membership.LAPSED);
    }

    @Test
    void twoOfThreeAreNoMajorityOnceThereAreFiveEvenAfterTheyRestart() {
        growFromThreeToFive();
        assertThat(sizeAt("A")).isEqualTo(5);
        assertThat(meet("AB")).isFalse();

        start("AB", 3);
        assertThat(meet("AB")).isFalse();
        assertThat(deciders.get("A").whyWaiting(side("AB")))
                .contains("2 of 5", folder.resolve("A").toString());
        assertThat(meet("CDE")).isTrue();
    }

    @Test
    void aServerThatHasForgottenTheGrowthGivesNoMajorityToOneThatMissedIt() throws IOException {
        start("ABC", 3);
        meet("ABC");
        start("DE", 5);
        meet("ABDE");
        Files.delete(folder.resolve("A"));
        start("A", 5);

        assertThat(meet("BDE")).isTrue();
        assertThat(meet("CA")).isFalse();
        assertThat(deciders.get("A").whyWaiting(side("CA"))).contains("set up for 5");
        assertThat(meet("CAB")).isTrue();
    }

    @Test
    void aServerThatHasForgottenTheShrinkingCountsOnceItHasMetTheRest() throws IOException {
        start("ABC", 3);
        meet("ABC");
        Files.delete(folder.resolve("A"));
        start("A", 9);

        assertThat(meet("BCA")).isTrue();
        assertThat(meet("BA")).isTrue();
    }

    @Test
    void threeServersWithNoIdsGrowToFiveAndOutvoteTwo() {
        start("abcde", 3);
        meet("abc");
        meet("abcde");

        assertThat(meet("ab")).isFalse();
        assertThat(meet("cde")).isTrue();
    }

    @Test
    void newcomersGiveAMinorityNoMajority() {
        start("ABC", 3);
        meet("ABC");
        start("DE", 5);

        assertThat(meet("CDE")).isFalse();
        assertThat(meet("AB")).isTrue();
    }

    @Test
    void aChangeThatIsInDoubtNeedsAMajorityOfBothRosters() {
        start("ABC", 3);
        meet("ABC");
        start("DE", 5);
        reportsLeft = 2;
        assertThatThrownBy(() -> meet("ABCDE")).isInstanceOf(RetryLater.class);
        reportsLeft = Integer.MAX_VALUE;

        assertThat(meet("AB")).isFalse();
        assertThat(meet("CDE")).isFalse();
        assertThat(meet("ABD")).isTrue();
        assertThat(sizeAt("D")).isEqualTo(5);
    }

    @Test
    void newcomersLearnOfTheTermsThatBeganBeforeThem() {
        start("ABC", 3);
        meet("ABC");
        List<TermRegistry.Inquiry> begun = List.of(new TermRegistry.Inquiry("pairs/0", 8, new TermRecord(1, 7, 0, 2)));
        terms.get("B").inherit(begun);
        start("DE", 5);
        meet("ABDE");

        assertThat(terms.get("E").all()).isEqualTo(begun);
    }

    @Test
    void aClusterShrinksToOneByRetiringServersThatHaveStopped() {
        growFromThreeToFive();
        MajorityDecider first = deciders.get("A");
        assertThat(first.retire(side("ABCDE"), "E")).isEqualTo(Retirement.RUNNING);
        assertThat(first.retire(side("ABCDE"), "F")).isEqualTo(Retirement.UNKNOWN);

        for (int left = 4; left > 0; left--) {
            String rest = "ABCDE".substring(0, left);
            assertThat(first.retire(side(rest), "ABCDE".substring(left, left + 1)))
                    .isEqualTo(Retirement.RETIRED);
            assertThat(meet(rest)).isTrue();
            assertThat(sizeAt("A")).isEqualTo(left);
        }
    }

    @Test
    void onlyOneHalfOfASplitCanRetireTheOtherWhichCountsAgainWhenItIsBack() {
        start("ABCD", 4);
        meet("ABCD");

        assertThatThrownBy(() -> deciders.get("C").retire(side("CD"), "A"))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("2 of 4");
        assertThat(deciders.get("B").retire(side("AB"), "C")).isEqualTo(Retirement.RETIRED);
        assertThat(meet("CD")).isFalse();
        assertThat(meet("ABCD")).isTrue();
        assertThat(sizeAt("C")).isEqualTo(4);
    }

    @Test
    void theYoungerOfTwoCanRetireTheOlderOnceItsPortIsClosed() {
        start("AB", 2);
        meet("AB");
        MajorityDecider younger = deciders.get("B");
        assertThatThrownBy(() -> younger.retire(side("B"), "A")).isInstanceOf(StoreException.class);

        deciders.remove("A");
        assertThat(younger.retire(side("B"), "A")).isEqualTo(Retirement.RETIRED);
        assertThat(meet("B")).isTrue();
    }

    @Test
    void aServerWithNoIdGivesItsSeatToItsReplacement() {
        start("abcd", 3);
        meet("abc");
        meet("abd");

        assertThat(sizeAt("a")).isEqualTo(3);
        assertThat(meet("ac")).isFalse();
        assertThat(meet("bd")).isTrue();
    }

    @Test
    void aDamagedFileStopsTheStartWithTheMend() throws IOException {
        Files.writeString(folder.resolve("A"), "three");

        assertThatThrownBy(() -> start("A", 3))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("delete it");
    }
}
