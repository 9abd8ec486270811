package io.cacheport.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final long MB = 1 << 20;

    /** It has 1,000 MB to share: 600 to store, and 800 to reserve while nothing is stored. */
    private final MemoryBudget budget = new MemoryBudget(1048 * MB);

    /** Has 100 MB of each kind of spare bytes. */
    private final class Hoarder implements Account.Holder {
        final Map<Account.Spare, Long> spare = new EnumMap<>(Account.Spare.class);
        final Account account = budget.open(this);

        Hoarder() {
            Stream.of(Account.Spare.values()).forEach(kind -> spare.put(kind, 100 * MB));
            giveWay(null, 0);
        }

        @Override
        public void giveWay(Account.Spare kind, long bytes) {
            spare.remove(kind);
            account.set(0, 100 * MB * spare.size(), 0);
        }
    }

    private static FutureTask<Boolean> growing(Reservation reservation, long bytes) {
        FutureTask<Boolean> task = new FutureTask<>(() -> reservation.growTo(bytes));
        Thread thread = new Thread(task);
        thread.start();
        await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return task;
    }

    @Test
    void emptyCachesTakeTheRoomOfEntriesUntilTheyClose() {
        try (Overhead overhead = new Overhead(budget)) {
            assertThat(overhead.take(500 * MB)).isTrue();
            assertThat(overhead.take(101 * MB)).isFalse();
            assertThat(budget.roomAlone()).isEqualTo(100 * MB);
        }
        assertThat(budget.roomAlone()).isEqualTo(600 * MB);
    }

    @Test
    void theLastCachesOfAFullServerOpenAgainButNotWithoutEnd() {
        Hoarder restored = new Hoarder();
        restored.account.set(600 * MB, 0, 0);
        Overhead overhead = new Overhead(budget);

        assertThat(overhead.take(150 * MB)).isTrue();
        assertThat(overhead.take(51 * MB)).isFalse();
    }

    @Test
    void spareBytesGiveWayToStoredOnesKindByKindAndNeverTakeTheirRoom() {
        Hoarder hoarder = new Hoarder();
        Account entries = budget.open(hoarder);
        assertThat(budget.roomAlone()).isEqualTo(600 * MB);

        entries.set(450 * MB, 0, 0);
        budget.trimSpare();
        assertThat(hoarder.spare).containsOnlyKeys(Account.Spare.INDEXES, Account.Spare.NEWEST_REPLIES);
        entries.set(550 * MB, 0, 0);
        budget.trimSpare();
        assertThat(hoarder.spare).containsOnlyKeys(Account.Spare.NEWEST_REPLIES);
    }

    @Test
    void spareBytesGiveWayToAReservationButNotToOneThatAsksOnlyForWhatIsFree() {
        Hoarder hoarder = new Hoarder();
        Reservation reservation = budget.newReservation();

        assertThat(reservation.growTo(800 * MB, Duration.ZERO)).isFalse();
        assertThat(hoarder.spare).hasSize(3);
        assertThat(reservation.growTo(800 * MB)).isTrue();
        assertThat(hoarder.spare).isEmpty();
    }

    @Test
    void anIndexNeverTakesTheRoomOfTheNewestReplies() {
        Hoarder hoarder = new Hoarder();
        AtomicBoolean built = new AtomicBoolean();

        budget.takeSpare(650 * MB, () -> built.set(true));

        assertThat(built).isFalse();
        assertThat(hoarder.spare).containsKey(Account.Spare.NEWEST_REPLIES);
    }

    @Test
    void reservationsWaitTheirTurnAndOnlyATinyOneOvertakesALargeOne() throws Exception {
        Reservation first = budget.newReservation();
        Reservation large = budget.newReservation();
        first.growTo(500 * MB);
        FutureTask<Boolean> largeGrown = growing(large, 750 * MB);
        FutureTask<Boolean> smallGrown = growing(budget.newReservation(), 100 * MB);

        try (Reservation tiny = budget.newReservation()) {
            assertThat(tiny.growTo(20 * MB, Duration.ZERO)).isTrue();
        }
        first.close();
        assertThat(largeGrown.get()).isTrue();
        assertThat(smallGrown).isNotDone();
        large.shrinkTo(700 * MB);
        assertThat(smallGrown.get()).isTrue();
    }

    @Test
    void ofTwoThatEachNeedWhatTheOtherHoldsOneIsRefusedAtOnce() throws Exception {
        Reservation first = budget.newReservation();
        Reservation second = budget.newReservation();
        first.growTo(400 * MB);
        second.growTo(400 * MB);
        FutureTask<Boolean> firstGrown = growing(first, 600 * MB);

        assertThat(second.growTo(600 * MB, Duration.ofDays(1))).isFalse();
        second.close();
        assertThat(firstGrown.get()).isTrue();
    }

    @Test
    void whatCouldNeverFitIsRefusedAtOnceAndASmallMessageNeverWaits() {
        assertThat(budget.newReservation().growTo(801 * MB, Duration.ofDays(1))).isFalse();
        assertThat(budget.newReservation().growTo(800 * MB)).isTrue();
        assertThat(budget.newReservation().growTo(MB, Duration.ZERO)).isTrue();
    }

    @Test
    void aClusterKeepsRoomToMoveItsLargestShardAlone() {
        Hoarder holder = new Hoarder();
        Account largest = budget.open(holder);
        largest.set(100 * MB, 0, 120 * MB);
        budget.open(holder).set(100 * MB, 0, 30 * MB);

        assertThat(budget.roomInCluster(0)).isEqualTo((800 - 200 - 3 * 120) * MB);
        assertThat(budget.roomInCluster(150 * MB)).isEqualTo((800 - 200 - 3 * 150) * MB);
        largest.close();
        budget.audit();
        assertThat(budget.roomInCluster(0)).isEqualTo((500 - 100) * MB);
    }
}
