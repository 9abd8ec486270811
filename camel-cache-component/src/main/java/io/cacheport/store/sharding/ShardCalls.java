package io.cacheport.store.sharding;

import static java.util.Objects.requireNonNull;

import io.cacheport.store.Receipt;
import io.cacheport.store.ShardClient;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.time.BackgroundTasks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one request's calls to several shards. Where the shards are on other servers, the calls run in parallel, so
 * that the request waits for the network once.
 *
 * <p>Each shard still has a call of its own. Hazelcast's calls for several keys go to each member once, but return
 * without waiting for the backups.
 *
 * @param tasks lends the threads; without them, the calls are made in turn
 */
public record ShardCalls(@Nullable BackgroundTasks tasks, FeedReaders readers) {

    /** How the call to one shard has ended: with a receipt, or with what it has thrown. */
    record Outcome(
            ShardClient shard,
            @Nullable Receipt receipt,
            @Nullable Throwable thrown) {
        /** Returns or throws what the call did. */
        Receipt get() {
            if (thrown instanceof RuntimeException e) {
                throw e;
            }
            if (thrown instanceof Error e) {
                throw e;
            }
            return requireNonNull(receipt);
        }
    }

    /**
     * Whether calls may run in parallel. A feed's route is recognised by its thread, so its calls must stay on that
     * thread.
     */
    boolean mayOverlap() {
        return tasks != null && readers.role() == FeedReaders.Role.SENDER;
    }

    /**
     * Makes calls, and returns the outcomes of all that have begun. They begin in order, and none after one has failed.
     *
     * @param isAnswer picks the exceptions that do not count as a failure
     */
    List<Outcome> make(List<ShardClient> shards, Function<ShardClient, Receipt> call, Predicate<Throwable> isAnswer) {
        List<CompletableFuture<Outcome>> outcomes = Stream.generate(CompletableFuture<Outcome>::new)
                .limit(shards.size())
                .toList();
        AtomicInteger next = new AtomicInteger();
        AtomicBoolean failed = new AtomicBoolean();
        Runnable work = () -> {
            for (int place; !failed.get() && (place = next.getAndIncrement()) < shards.size(); ) {
                ShardClient shard = shards.get(place);
                try {
                    outcomes.get(place).complete(new Outcome(shard, call.apply(shard), null));
                } catch (RuntimeException | Error e) {
                    failed.compareAndSet(false, !isAnswer.test(e));
                    outcomes.get(place).complete(new Outcome(shard, null, e));
                }
            }
        };
        int threads = 1;
        while (threads < shards.size() && mayOverlap() && requireNonNull(tasks).help(work)) {
            threads++;
        }
        work.run();
        int begun = Math.min(next.getAndSet(shards.size()), shards.size());
        return outcomes.subList(0, begun).stream().map(CompletableFuture::join).toList();
    }
}
