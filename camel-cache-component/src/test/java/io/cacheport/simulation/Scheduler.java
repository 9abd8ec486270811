package io.cacheport.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Runs events one at a time, in simulated time.
 *
 * <p>The product's code blocks, so each activity that runs it is a <em>strand</em>: a thread that is used as a
 * coroutine. Only one strand runs at a time. When it waits, it runs the next events itself, until one of them wakes a
 * strand, and hands over to that. The seed therefore decides the whole order, and the operating system nothing.
 *
 * <p>The thread that makes the scheduler is the first strand, and is thrown the first failure of any other.
 */
final class Scheduler implements AutoCloseable {
    private static final long NEVER = Long.MAX_VALUE;

    private record Event(long time, long order, Machine machine, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
        }
    }

    private static final class Strand {
        final Machine machine;
        final Runnable body;
        volatile Thread thread;
        BooleanSupplier mayGoOn;
        long deadline;

        Strand(Machine machine, Runnable body) {
            this.machine = machine;
            this.body = body;
        }
    }

    /** Unwinds the strands of a dead machine. */
    private static final class Killed extends Error {
        private static final long serialVersionUID = 1;
    }

    /** The only source of chance. */
    final Random random;

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final List<Strand> waiting = new ArrayList<>();
    private final List<Machine> machines = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Strand first = new Strand(new Machine("test"), null);
    private volatile Strand running = first;
    private Strand started;
    private Runnable afterEachEvent = () -> {};
    private Throwable failure;
    private long now;
    private long planned;
    private long done;
    private long digest;
    private int strands;

    Scheduler(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong()); // Random starts alike from seeds that are close
        first.thread = Thread.currentThread();
    }

    /** Returns the nanoseconds since the start. */
    long now() {
        return now;
    }

    /** Returns how many events have happened. */
    long events() {
        return done;
    }

    /** Returns a hash of the times of all events so far. */
    long digest() {
        return digest;
    }

    /** Returns a random time between two numbers of milliseconds. */
    Duration between(double least, double most) {
        return Duration.ofNanos((long) (1e6 * (least + random.nextDouble() * (most - least))));
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void afterEachEvent(Runnable check) {
        afterEachEvent = check;
    }

    Machine boot(String name) {
        Machine machine = new Machine(name);
        machines.add(machine);
        return machine;
    }

    /** Plans an event. Its action must not wait. */
    void after(Duration delay, Machine machine, Runnable action) {
        events.add(new Event(now + delay.toNanos(), planned++, machine, action));
    }

    /** Plans an event that is repeated. */
    void every(Duration period, Machine machine, Runnable action) {
        after(period, machine, () -> {
            every(period, machine, action);
            action.run();
        });
    }

    /** Starts a strand, whose body may wait. */
    void start(Machine machine, Runnable body) {
        after(Duration.ZERO, machine, () -> {
            strands++;
            started = new Strand(machine, body);
        });
    }

    void pause(Machine machine) {
        machine.pauses++;
    }

    void resume(Machine machine) {
        if (--machine.pauses == 0) {
            machine.backlog.forEach(action -> after(Duration.ZERO, machine, action));
            machine.backlog.clear();
        }
    }

    void kill(Machine machine) {
        machine.isDead = true;
    }

    void sleep(Duration time) {
        await(() -> false, time);
    }

    /** Has this strand wait until a condition holds. */
    void await(BooleanSupplier condition) {
        awaitUntil(condition, NEVER);
    }

    /** Has this strand wait until a condition holds, and returns false if the time has passed first. */
    boolean await(BooleanSupplier condition, Duration most) {
        return awaitUntil(condition, now + most.toNanos());
    }

    private boolean awaitUntil(BooleanSupplier condition, long deadline) {
        Strand self = running;
        while (true) {
            if (self.machine.isDead) {
                throw new Killed();
            }
            if (failure != null) {
                throw new AssertionError(failure.getMessage(), failure);
            }
            if (condition.getAsBoolean()) {
                return true;
            }
            if (now >= deadline) {
                return false;
            }
            self.mayGoOn = condition;
            self.deadline = deadline;
            waiting.add(self);
            handOver(runEvents());
            while (!running.equals(self)) {
                LockSupport.park();
            }
        }
    }

    /** Runs events until a strand may go on, and returns that strand. */
    private Strand runEvents() {
        try {
            while (failure == null) {
                afterEachEvent.run();
                Strand next = nextEvent();
                if (next != null) {
                    return next;
                }
            }
        } catch (RuntimeException | AssertionError e) {
            failure = e;
        }
        waiting.remove(first);
        return first;
    }

    /** Wakes a strand whose wait is over, or else moves on to the next deadline or event. Returns any strand to run. */
    private Strand nextEvent() {
        Strand soonest = null;
        for (Strand strand : waiting) {
            if (strand.machine.isDead || (strand.machine.isAwake() && strand.mayGoOn.getAsBoolean())) {
                return wake(strand, now);
            }
            if (strand.machine.isAwake() && (soonest == null || strand.deadline < soonest.deadline)) {
                soonest = strand;
            }
        }
        if (soonest.deadline < (events.isEmpty() ? NEVER : events.peek().time)) {
            return wake(soonest, Math.max(now, soonest.deadline));
        }
        started = null;
        run(events.remove());
        return started;
    }

    private Strand wake(Strand strand, long time) {
        countEventAt(time);
        waiting.remove(strand);
        return strand;
    }

    private void countEventAt(long time) {
        now = time;
        done++;
        digest = 31 * digest + time;
    }

    private void run(Event event) {
        countEventAt(event.time);
        if (event.machine.isAwake()) {
            event.action.run();
        } else if (!event.machine.isDead) {
            event.machine.backlog.add(event.action);
        }
    }

    private void handOver(Strand next) {
        Thread thread = next.thread;
        running = next;
        if (thread == null) {
            threads.execute(() -> runStrands(next));
        } else if (!thread.equals(Thread.currentThread())) {
            LockSupport.unpark(thread);
        }
    }

    /** Runs a new strand, and any new ones that follow its end. */
    private void runStrands(Strand fresh) {
        Strand strand = fresh;
        while (strand.thread == null) {
            strand.thread = Thread.currentThread();
            running = strand;
            try {
                strand.body.run();
            } catch (RuntimeException | Error e) {
                failure = strand.machine.isDead ? failure : e;
            }
            strands--;
            strand = runEvents();
        }
        handOver(strand);
    }

    /** Kills every machine, and waits for its strands to unwind. */
    @Override
    public void close() {
        afterEachEvent = () -> {};
        failure = null;
        machines.forEach(this::kill);
        await(() -> strands == 0);
        threads.shutdown();
    }
}
