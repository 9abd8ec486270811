package io.cacheport.simulation;

import io.cacheport.shard.codec.Codec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;

/** Carries messages between members. Those from one member to another arrive in order or not at all, as over TCP. */
final class Network {
    private final Scheduler scheduler;
    private final long[][] lastArrival;

    /** The side of a split that each address is on. */
    private final int[] sides;

    /** How many faults are making it lose calls and replies. */
    int lossFaults;

    Network(Scheduler scheduler, int size) {
        this.scheduler = scheduler;
        this.lastArrival = new long[size][size];
        this.sides = new int[size];
    }

    /** Moves an address to a side. Side 0 is where all are when there is no split. */
    void move(int address, int side) {
        sides[address] = side;
    }

    void moveBeside(int address, int other) {
        sides[address] = sides[other];
    }

    boolean connects(Member one, Member other) {
        return sides[one.address] == sides[other.address];
    }

    /** Sends a call or a reply, which a fault may lose. */
    void send(Member from, Member.Id to, Runnable arrival) {
        if (from.equals(to.member()) || lossFaults == 0 || !scheduler.oneIn(10)) {
            sendUnlessSplit(from, to, arrival);
        }
    }

    void sendUnlessSplit(Member from, Member.Id to, Runnable arrival) {
        Member receiver = to.member();
        if (!connects(from, receiver)) {
            return;
        }
        Duration latency = scheduler.oneIn(200) ? scheduler.between(5, 200) : scheduler.between(0.05, 1);
        long time = Math.max(scheduler.now() + latency.toNanos(), lastArrival[from.address][receiver.address]);
        lastArrival[from.address][receiver.address] = time;
        scheduler.after(Duration.ofNanos(time - scheduler.now()), receiver.machine, () -> {
            if (receiver.id.equals(to)) {
                arrival.run();
            }
        });
    }

    /** Returns a value as a member reads it from the wire. */
    static <T> T copy(Codec<T> codec, T value) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            codec.write(new DataOutputStream(bytes), value);
            return codec.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
