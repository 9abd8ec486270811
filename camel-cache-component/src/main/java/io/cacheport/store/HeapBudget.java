package io.cacheport.store;

import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The share of this JVM's heap that all its caches, and their backups, may fill. Hazelcast counts nothing for values
 * that it holds as objects, so each holder keeps an account here.
 */
public final class HeapBudget {
    /** What Camel, Hazelcast and a broker take before any entry is stored. */
    private static final long BASE_BYTES = 48 << 20;

    private static final long ABOVE_BASE = Math.max(Runtime.getRuntime().maxMemory() - BASE_BYTES, 0);

    /** The rest is for messages under way, and for the collector. */
    private static final long ALONE = (long) (ABOVE_BASE * 0.6);

    /** A shard that moves to another member needs about three times its size in free heap. */
    private static final long IN_CLUSTER = (long) (ABOVE_BASE * 0.2);

    private static final long COLLECTION_GAP = TimeUnit.MINUTES.toNanos(1);

    private static final Set<Account> accounts = ConcurrentHashMap.newKeySet();
    private static final AtomicLong used = new AtomicLong();
    private static final AtomicLong collected = new AtomicLong(System.nanoTime() - COLLECTION_GAP);

    private HeapBudget() {}

    /** What one holder takes. It ends when it is closed, or when the holder has been collected. */
    public static final class Account extends WeakReference<Object> {
        private final AtomicLong bytes = new AtomicLong();

        private Account(Object holder) {
            super(holder);
        }

        /** Says how much the holder takes now. */
        public void set(long now) {
            used.addAndGet(now - bytes.getAndSet(now));
        }

        /** Gives it all back. */
        public void close() {
            accounts.remove(this);
            set(0);
        }
    }

    /** Opens an account for something that holds entries. */
    public static Account open(Object holder) {
        closeCollected();
        Account account = new Account(holder);
        accounts.add(account);
        return account;
    }

    /**
     * Returns the bytes that may still be filled, which is negative once the budget is passed.
     *
     * @param alone whether this JVM's member can never have peers
     */
    public static long room(boolean alone) {
        return (alone ? ALONE : IN_CLUSTER) - used.get();
    }

    /** Returns the heap that a message under way can count on. */
    public static long spare() {
        return (long) (Math.max(ABOVE_BASE - used.get(), ABOVE_BASE - ALONE) * 0.8);
    }

    /**
     * Looks for room before a write is refused, and returns whether it found any. Hazelcast drops the copy of a shard
     * that has moved away without a word, and only a collection shows that it is gone.
     */
    public static boolean reclaim(boolean alone) {
        long last = collected.get();
        if (!alone && System.nanoTime() - last >= COLLECTION_GAP && collected.compareAndSet(last, System.nanoTime())) {
            System.gc();
        }
        return closeCollected();
    }

    private static boolean closeCollected() {
        boolean any = false;
        for (Account account : accounts) {
            if (account.refersTo(null)) {
                account.close();
                any = true;
            }
        }
        return any;
    }
}
