package io.cacheport.memory;

import io.cacheport.time.Clock;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Says who may take how much of one heap. Hazelcast counts nothing for values that it holds as objects, and the
 * collector can tell what is live only by stopping everything, so all who take heap declare it here.
 *
 * <p>There are three kinds of claim, from strongest to weakest:
 *
 * <ul>
 *   <li><b>Stored</b> bytes are entries, chunks and request ids, with their backups, and the caches' {@link Overhead}.
 *       Their holders keep an {@link Account}. They are never taken away, so a write that would pass their share is refused.
 *   <li><b>Reserved</b> bytes are messages and replies under way. They share what is not stored, and each waits its
 *       turn for a {@link Reservation}.
 *   <li><b>Spare</b> bytes are indexes and kept replies, which their holders can do without. They use what the stored
 *       bytes leave of a slightly larger share, and are freed when either of the others needs the room.
 * </ul>
 *
 * <p>The budget takes no account's lock while it asks a holder to free bytes, and a holder must not ask for room while
 * it holds a lock of its own. That keeps two holders from deadlocking.
 */
public final class MemoryBudget {
    /** What Camel, Hazelcast and a broker take before any entry is stored. The shares are of the heap above it. */
    private static final long BASE_BYTES = 48 << 20;

    private static final double STORED = 0.6;

    /** The stored share is smaller in a cluster, as a member must take on the copies of a member that dies. */
    private static final double STORED_IN_CLUSTER = 0.5;

    /** The share for request ids, which also count as stored bytes. */
    private static final double REQUEST_IDS = 0.25;

    private static final double STORED_AND_SPARE = 0.7;

    /** The share for stored bytes and one moving shard together. The move uses most of the room that messages would. */
    private static final double STORED_AND_A_MOVE = 0.8;

    /** The share of stored bytes past which no further cache opens. */
    private static final double STORED_AND_OPENING = 0.8;

    private static final double ALL_AND_A_MOVE = 0.9;

    /**
     * The part of the heap that is neither stored nor spare that messages may reserve. The rest is for the collector
     * and the broker.
     */
    private static final double RESERVED = 0.8;

    /** What messages can count on even where a member has been given more than its share to store. */
    private static final double LEAST_FREE = 0.25;

    /** A moving shard is serialised into a buffer that doubles, and copied again into the packet that carries it. */
    private static final int COPIES_IN_A_MOVE = 3;

    private static final MemoryBudget OF_JVM =
            new MemoryBudget(Runtime.getRuntime().maxMemory());

    private final long heap;
    private final long usable;
    private final Set<Account> accounts = ConcurrentHashMap.newKeySet();
    private final List<Runnable> auditors = new CopyOnWriteArrayList<>();
    final AtomicLong stored = new AtomicLong();
    final AtomicLong requestIds = new AtomicLong();
    final AtomicLong spare = new AtomicLong();

    /** The part of the stored bytes that is {@link Overhead}. */
    private final AtomicLong overhead = new AtomicLong();

    /** An upper bound on the accounts' packed sizes. An audit makes it exact. */
    final AtomicLong largestPacked = new AtomicLong();

    /** Held while spare bytes are taken, so that several holders can't count on the same room. */
    private final Object takingSpare = new Object();

    final Reservations reservations = new Reservations(this, Clock.SYSTEM);

    /** Makes the budget of a heap of this size. */
    public MemoryBudget(long heapBytes) {
        heap = heapBytes;
        usable = Math.max(heapBytes - BASE_BYTES, heapBytes / 4);
    }

    /** Returns the budget of this JVM's heap, which all its caches share. */
    public static MemoryBudget ofJvm() {
        return OF_JVM;
    }

    /** Returns the most heap that the entries of one message, or one document, may take. */
    public long messageBytes() {
        return Math.min(heap / 3, 1 << 30);
    }

    /** Returns what an embedded broker's queues may hold in the heap. */
    public long brokerBytes() {
        return heap / 16;
    }

    /** Opens an account for a holder. It ends when it is closed, or when the holder has been collected. */
    public Account open(Account.Holder holder) {
        Account account = new Account(this, holder);
        accounts.add(account);
        return account;
    }

    void forget(Account account) {
        accounts.remove(account);
    }

    /**
     * Overhead alone must fit the stored share. Together with the data it may go further, as the last cache of a full
     * server must open again after the others have been restored.
     */
    synchronized boolean takeOverhead(long bytes) {
        if (overhead.get() + bytes > usable * STORED || stored.get() + bytes > usable * STORED_AND_OPENING) {
            return false;
        }
        overhead.addAndGet(bytes);
        stored.addAndGet(bytes);
        return true;
    }

    void releaseOverhead(long bytes) {
        overhead.addAndGet(-bytes);
        stored.addAndGet(-bytes);
    }

    /** Adds a task that corrects some accounts. It runs before anything is refused for lack of room. */
    public void addAuditor(Runnable auditor) {
        auditors.add(auditor);
    }

    /** Removes an auditor. */
    public void removeAuditor(Runnable auditor) {
        auditors.remove(auditor);
    }

    /** Corrects every account. The caller must not hold a holder's lock. */
    public void audit() {
        auditors.forEach(Runnable::run);
        long largest = 0;
        for (Account account : accounts) {
            account.closeIfCollected();
            largest = Math.max(largest, account.packed());
        }
        largestPacked.set(largest);
    }

    /** Returns the bytes that may still be stored on a member that can have no peers. It may be negative. */
    public long roomAlone() {
        return (long) (usable * STORED) - stored.get();
    }

    /**
     * Returns the bytes that may still be stored on a member of a cluster, which keeps room to move its largest shard.
     *
     * @param packed what the shard that asks would take in one array, or 0
     */
    public long roomInCluster(long packed) {
        return shareBesideAMove(STORED_IN_CLUSTER, STORED_AND_A_MOVE, packed) - stored.get();
    }

    private long shareBesideAMove(double share, double shareWithMove, long packed) {
        return Math.min(
                (long) (usable * share),
                (long) (usable * shareWithMove) - COPIES_IN_A_MOVE * Math.max(packed, largestPacked.get()));
    }

    /**
     * Whether caches may remember more request ids than they do now. A clear does not free ids, so they have a share of
     * their own.
     */
    public boolean hasRoomForIds() {
        return requestIds.get() < usable * REQUEST_IDS && stored.get() < usable * STORED_AND_SPARE;
    }

    /** Frees spare bytes if the spare and stored bytes together exceed their share. */
    public void trimSpare() {
        shrinkSpareTo(Math.max(mostSpare(), 0));
    }

    /**
     * Frees other spare bytes until this many more fit, and then runs {@code take}. If they can't fit, {@code take} is
     * not run.
     */
    public void takeSpare(long bytes, Runnable take) {
        synchronized (takingSpare) {
            long others = mostSpare() - bytes;
            if (others >= 0 && shrinkSpareTo(others, Account.Spare.INDEXES)) {
                take.run();
            }
        }
    }

    private long mostSpare() {
        long reservedBeyondOwn =
                Math.max(reservations.reserved() - (long) (usable * (1 - STORED_AND_SPARE) * RESERVED), 0);
        return shareBesideAMove(STORED_AND_SPARE, ALL_AND_A_MOVE, 0) - stored.get() - reservedBeyondOwn;
    }

    boolean shrinkSpareTo(long most) {
        return shrinkSpareTo(most, Account.Spare.NEWEST_REPLIES);
    }

    private boolean shrinkSpareTo(long most, Account.Spare last) {
        if (spare.get() <= most) {
            return true;
        }
        for (Account.Spare kind : EnumSet.range(Account.Spare.OLDER_REPLIES, last)) {
            List<Account> largestFirst = accounts.stream()
                    .map(account -> Map.entry(account, account.spare()))
                    .filter(sized -> sized.getValue() > 0)
                    .sorted(Map.Entry.<Account, Long>comparingByValue().reversed())
                    .map(Map.Entry::getKey)
                    .toList();
            for (Account account : largestFirst) {
                account.giveWay(kind, spare.get() - most);
                if (spare.get() <= most) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns a reservation that holds nothing yet. */
    public Reservation newReservation() {
        return new Reservation(this);
    }

    /** Returns the most that one message could reserve, if it were alone and all spare bytes were freed. */
    public long mostToReserve() {
        return reservable(0);
    }

    long reservable(long spareBytes) {
        return (long) (Math.max(usable - stored.get() - spareBytes, (long) (usable * LEAST_FREE)) * RESERVED);
    }

    /** Returns how many spare bytes may stay, if this many bytes are to be reserved. */
    long spareBeside(long reserved) {
        return Math.max(usable - stored.get() - (long) (reserved / RESERVED) - 1, 0);
    }
}
