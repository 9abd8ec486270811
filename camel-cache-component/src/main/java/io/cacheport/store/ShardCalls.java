package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one request's calls to several shards. Where those are on other servers, it makes them at once, so that the request
 * waits for the network once.
 *
 * @param chores lends the threads; without them, the calls are made in turn
 */
record ShardCalls(@Nullable Chores chores, FeedReaders readers) {
    /** Whether calls may be made at once. A feed's route is known to the shards by its thread, and must keep to that. */
    boolean mayOverlap() {
        return chores != null && readers.role() == FeedReaders.Role.SENDER;
    }

    /**
     * Makes calls, and returns when all that have begun have ended. They begin in order, and none after one has failed.
     *
     * @param isAnswer tells the exceptions that are no failure
     * @return for each call that has begun, what gives its receipt or throws its exception
     */
    List<Supplier<Receipt>> make(List<Supplier<Receipt>> calls, Predicate<Throwable> isAnswer) {
        List<CompletableFuture<Receipt>> outcomes = Stream.generate(CompletableFuture<Receipt>::new)
                .limit(calls.size())
                .toList();
        AtomicInteger next = new AtomicInteger();
        AtomicBoolean failed = new AtomicBoolean();
        Runnable work = () -> {
            for (int call; !failed.get() && (call = next.getAndIncrement()) < calls.size(); ) {
                try {
                    outcomes.get(call).complete(calls.get(call).get());
                } catch (RuntimeException | Error e) {
                    failed.compareAndSet(false, !isAnswer.test(e));
                    outcomes.get(call).completeExceptionally(e);
                }
            }
        };
        int threads = 1;
        while (threads < calls.size() && mayOverlap() && requireNonNull(chores).help(work)) {
            threads++;
        }
        work.run();
        int begun = Math.min(next.getAndSet(calls.size()), calls.size());
        outcomes.subList(0, begun)
                .forEach(outcome -> outcome.handle((receipt, failure) -> true).join());
        return outcomes.subList(0, begun).stream().map(ShardCalls::replay).toList();
    }

    private static Supplier<Receipt> replay(CompletableFuture<Receipt> outcome) {
        try {
            Receipt receipt = outcome.join();
            return () -> receipt;
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            return () -> {
                throw (RuntimeException) requireNonNull(e.getCause());
            };
        }
    }
}
