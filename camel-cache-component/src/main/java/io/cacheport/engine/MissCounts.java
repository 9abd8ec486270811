package io.cacheport.engine;

import io.cacheport.memory.Account;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts the misses of the keys that are missed most, in bounded room.
 *
 * <p>A key's hash picks one of 128 sets of 8 places, each with its own lock. A key that has a place gains a weight of one
 * with each miss. A key that finds its set full takes one from the lightest there, and gets that place once it weighs
 * nothing, much as in the Misra-Gries summary. So a flood of keys that each come once only trades the lightest places. A
 * count starts when its key gets its place, so it may be too low, but is never too high.
 *
 * <p>The keys take at most 256 KiB. The budget is told of them at each sweep, so that a miss need not tell it. They are
 * spare bytes, and are dropped if it asks.
 */
public final class MissCounts implements Account.Holder {
    /** A key, how often it was missed, and when last. */
    public record Count(Entry key, long times, long lastMillis) {}

    private static final int SETS = 128;
    private static final int PLACES = 8;
    private static final int MOST_KEY_BYTES = 256 << 10;

    /** A place, and the objects around its key's bytes. */
    private static final int PLACE_BYTES = 88;

    private final Key key;
    private final Account account;

    /** Null until the first miss. */
    private final AtomicReference<@Nullable Sets> sets = new AtomicReference<>();

    MissCounts(Sheet sheet, MemoryBudget budget) {
        this.key = new Key(sheet);
        this.account = budget.open(this);
    }

    /** Counts a miss, unless it was of a part of a key or of data fields, which name no entry that could be added. */
    void missed(Entry asked, long millis) {
        if (!key.isIn(asked)) {
            return;
        }
        Sets all = sets.get();
        if (all == null) {
            all = new Sets();
            Sets first = sets.compareAndExchange(null, all);
            all = first != null ? first : all;
        }
        all.count(asked, millis);
    }

    /** Returns the counts, the highest first. */
    List<Count> counts() {
        List<Count> counts = new ArrayList<>();
        Sets all = sets.get();
        for (List<Place> set : all == null ? List.<List<Place>>of() : all.byHash) {
            synchronized (set) {
                set.forEach(place -> counts.add(new Count(place.asked, place.times, place.lastMillis)));
            }
        }
        counts.sort(Comparator.comparingLong(Count::times)
                .thenComparingLong(Count::lastMillis)
                .reversed()
                .thenComparing(Count::key, key));
        return counts;
    }

    /** Frees the place of a key that is no longer missing. */
    void forget(Entry found) {
        Sets all = sets.get();
        if (all != null) {
            all.remove(found);
        }
    }

    /** Tells the budget what the counts take now. */
    void settle() {
        Sets all = sets.get();
        account.set(0, all == null ? 0 : (long) SETS * PLACES * PLACE_BYTES + all.keyBytes.get(), 0);
    }

    @Override
    public void giveWay(Account.Spare kind, long bytes) {
        if (kind == Account.Spare.INDEXES) {
            sets.set(null);
            settle();
        }
    }

    void close() {
        account.close();
    }

    /** Its set guards it. */
    private static final class Place {
        Entry asked = Entry.EMPTY;
        int hash;
        long times;
        long weight;
        long lastMillis;
    }

    private final class Sets {
        final List<List<Place>> byHash = Stream.<List<Place>>generate(() -> new ArrayList<>(PLACES))
                .limit(SETS)
                .toList();
        final AtomicInteger keyBytes = new AtomicInteger();

        void count(Entry asked, long millis) {
            int hash = key.hash(asked, 0);
            List<Place> set = byHash.get(Math.floorMod(hash, SETS));
            synchronized (set) {
                Place place = find(set, asked, hash);
                place = place != null ? place : admit(set, asked, hash);
                if (place != null) {
                    place.times++;
                    place.weight++;
                    place.lastMillis = millis;
                }
            }
        }

        private @Nullable Place find(List<Place> set, Entry asked, int hash) {
            for (Place place : set) {
                if (place.hash == hash && (place.asked.equals(asked) || key.compare(place.asked, asked) == 0)) {
                    return place;
                }
            }
            return null;
        }

        private @Nullable Place admit(List<Place> set, Entry asked, int hash) {
            Place place = null;
            if (set.size() < PLACES && takeBytes(asked.size())) {
                place = new Place();
            } else {
                for (Place other : set) {
                    place = place == null || other.weight < place.weight ? other : place;
                }
                if (place == null) {
                    return null;
                }
                place.weight = Math.max(place.weight - 1, 0);
                if (place.weight > 0 || !takeBytes(asked.size() - place.asked.size())) {
                    return null;
                }
                set.remove(place);
            }
            set.add(place); // at the end, so that of equally light keys the oldest goes first
            place.asked = asked;
            place.hash = hash;
            place.times = 0;
            return place;
        }

        private boolean takeBytes(int more) {
            if (more != 0 && keyBytes.addAndGet(more) > MOST_KEY_BYTES && more > 0) {
                keyBytes.addAndGet(-more);
                return false;
            }
            return true;
        }

        void remove(Entry found) {
            int hash = key.hash(found, 0);
            List<Place> set = byHash.get(Math.floorMod(hash, SETS));
            synchronized (set) {
                Place place = find(set, found, hash);
                if (place != null) {
                    set.remove(place);
                    keyBytes.addAndGet(-place.asked.size());
                }
            }
        }
    }
}
