package io.cacheport.store.sharding;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.Command;
import io.cacheport.shard.Response;
import io.cacheport.store.CallBatch;
import io.cacheport.store.ShardClient;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.time.BackgroundTasks;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one request's calls to several shards. Where the shards are on other servers, the calls go in one
 * {@link CallBatch}. What is then left to wait for, a retry or the database, is waited for in parallel.
 *
 * @param tasks lends the threads; it is null for shards in this JVM, which are called in turn
 * @param isPersistent whether each call ends with a wait for the database
 */
public record ShardCalls(@Nullable BackgroundTasks tasks, FeedReaders readers, boolean isPersistent) {

    /** How the call to one shard has ended: with an answer, or with what it has thrown. */
    public record Outcome<T>(
            ShardClient shard, @Nullable T answer, @Nullable Throwable thrown) {
        private static <T> Outcome<T> of(ShardClient shard, Supplier<T> call) {
            try {
                return new Outcome<>(shard, call.get(), null);
            } catch (RuntimeException | Error e) {
                return new Outcome<>(shard, null, e);
            }
        }

        /** Returns or throws what the call did. */
        public T get() {
            if (thrown instanceof RuntimeException e) {
                throw e;
            }
            if (thrown instanceof Error e) {
                throw e;
            }
            return requireNonNull(answer);
        }
    }

    boolean areRemote() {
        return tasks != null;
    }

    /** Has shards run a command that takes no entries, and returns their responses. */
    List<Response> ask(List<ShardClient> shards, Command command) {
        return make(shards, (shard, batch) -> shard.enlist(command, batch), e -> false).stream()
                .map(Outcome::get)
                .toList();
    }

    /**
     * Makes calls, and returns their outcomes in order. Those after one that has failed may be missing, whether or not
     * their shards have had them.
     *
     * @param call enlists the call to a shard in a batch, and returns what completes it
     * @param isAnswer picks the exceptions that do not count as a failure
     */
    public <T> List<Outcome<T>> make(
            List<ShardClient> shards,
            BiFunction<ShardClient, CallBatch, Supplier<T>> call,
            Predicate<Throwable> isAnswer) {
        CallBatch batch = new CallBatch();
        List<Supplier<T>> rest = new ArrayList<>(shards.size());
        shards.forEach(shard -> rest.add(call.apply(shard, batch)));
        if (shards.size() == 1 || (batch.send() && !isPersistent)) {
            List<Outcome<T>> outcomes = new ArrayList<>(shards.size());
            for (int place = 0; place < shards.size(); place++) {
                outcomes.add(Outcome.of(shards.get(place), rest.get(place)));
            }
            return outcomes;
        }
        List<Outcome<T>> outcomes = complete(shards, rest, isAnswer);
        shards.subList(outcomes.size(), shards.size()).forEach(ShardClient::outdateReplica);
        return outcomes;
    }

    private <T> List<Outcome<T>> complete(
            List<ShardClient> shards, List<Supplier<T>> rest, Predicate<Throwable> isAnswer) {
        List<CompletableFuture<Outcome<T>>> outcomes = Stream.generate(CompletableFuture<Outcome<T>>::new)
                .limit(shards.size())
                .toList();
        AtomicInteger next = new AtomicInteger();
        AtomicBoolean failed = new AtomicBoolean();
        Runnable work = () -> {
            for (int place; !failed.get() && (place = next.getAndIncrement()) < shards.size(); ) {
                Outcome<T> outcome = Outcome.of(shards.get(place), rest.get(place));
                failed.compareAndSet(false, outcome.thrown() != null && !isAnswer.test(outcome.thrown()));
                outcomes.get(place).complete(outcome);
            }
        };
        // A feed's route is recognised by its thread, so its calls must stay on that thread.
        boolean mayOverlap = areRemote() && readers.role() == FeedReaders.Role.SENDER;
        int threads = 1;
        while (threads < shards.size() && mayOverlap && requireNonNull(tasks).help(work)) {
            threads++;
        }
        work.run();
        int begun = Math.min(next.getAndSet(shards.size()), shards.size());
        return outcomes.subList(0, begun).stream().map(CompletableFuture::join).toList();
    }
}
