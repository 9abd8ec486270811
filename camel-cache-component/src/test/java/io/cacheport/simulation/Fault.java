package io.cacheport.simulation;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What can go wrong. Faults overlap freely. */
enum Fault {
    /** A server freezes, as in a long garbage collection. */
    PAUSE {
        @Override
        boolean isPossibleIn(World world) {
            return world.isPersistent || world.maySilenceServers();
        }

        @Override
        Runnable strike(World world, Server victim) {
            world.scheduler.pause(victim.member.machine);
            return () -> world.scheduler.resume(victim.member.machine);
        }
    },
    /** A server is cut off from the others, sometimes with a companion. It still reaches the database. */
    SPLIT {
        @Override
        Runnable strike(World world, Server victim) {
            int side = world.scheduler.random.nextInt(1, Integer.MAX_VALUE);
            int one = victim.member.address;
            int other = world.scheduler.oneIn(2) ? one : world.scheduler.anyOf(world.servers()).member.address;
            world.trace.add("the other side has " + one + " and " + other);
            IntStream.of(one, other).forEach(address -> world.cluster.network.move(address, side));
            return () -> IntStream.of(one, other).forEach(address -> world.cluster.network.move(address, 0));
        }
    },
    /**
     * A shard's owner is cut off as a rush of writes comes to it, and is back soon after the others have gone on. So its
     * copy is the longer one at the merge, though only the other has answered writes.
     */
    BUSY_OWNER_CUT_OFF {
        @Override
        boolean isPossibleIn(World world) {
            return world.cluster.isWhole();
        }

        @Override
        Server victimIn(World world) {
            String shard = world.scheduler.anyOf(world.cluster.shards);
            return world.servers().stream()
                    .filter(server -> server.member.owns(shard))
                    .findFirst()
                    .orElseThrow();
        }

        @Override
        Runnable strike(World world, Server victim) {
            int address = victim.member.address;
            world.cluster.network.move(address, world.scheduler.random.nextInt(1, Integer.MAX_VALUE));
            world.sheets.stream()
                    .filter(sheet -> victim.member.owns(Copies.shardOf(sheet)) && victim.table(sheet) != null)
                    .forEach(sheet -> world.checks.forEach(check -> check.onRush(victim, sheet)));
            return () -> world.cluster.network.move(address, 0);
        }

        @Override
        Duration lengthIn(World world) {
            return SimulatedCluster.SILENCE.plus(world.scheduler.between(1000, 3000));
        }
    },
    /** A tenth of all calls, replies and backups are lost. */
    LOST_MESSAGES {
        @Override
        Runnable strike(World world, Server victim) {
            world.cluster.network.lossFaults++;
            return () -> world.cluster.network.lossFaults--;
        }
    },
    /** Hazelcast moves a shard or its backup. */
    MOVE {
        @Override
        boolean isPossibleIn(World world) {
            return world.cluster.isWhole();
        }

        @Override
        Runnable strike(World world, Server victim) {
            world.cluster.moveAnyShard(victim.member);
            return () -> {};
        }
    },
    /** A server is killed, and started again. */
    RESTART {
        @Override
        boolean isPossibleIn(World world) {
            return world.survivesKill();
        }

        @Override
        Runnable strike(World world, Server victim) {
            return restart(world, victim::equals);
        }
    },
    /** The servers with a shard's copies are killed at once, while their callers live. */
    BOTH_COPIES_KILLED {
        @Override
        boolean isPossibleIn(World world) {
            return world.isPersistent;
        }

        @Override
        Runnable strike(World world, Server victim) {
            String shard = world.scheduler.anyOf(world.cluster.shards);
            return restart(world, server -> server.member.copies.containsKey(shard));
        }
    },
    /** Every server is killed at once. */
    POWER_CUT {
        @Override
        boolean isPossibleIn(World world) {
            return world.isPersistent && world.scheduler.oneIn(3);
        }

        @Override
        Runnable strike(World world, Server victim) {
            return restart(world, server -> true);
        }
    },
    /** The database is away, for one server or for all. */
    DATABASE_AWAY {
        @Override
        boolean isPossibleIn(World world) {
            return world.usesDatabase() && world.maySilenceServers();
        }

        @Override
        Runnable strike(World world, Server victim) {
            int[] cut = world.scheduler.oneIn(2)
                    ? new int[] {victim.member.address}
                    : IntStream.range(0, World.ADDRESSES).toArray();
            IntStream.of(cut).forEach(address -> world.database.outages[address]++);
            return () -> IntStream.of(cut).forEach(address -> world.database.outages[address]--);
        }
    },
    /** The database is slow, and loses some transactions and the answers to some commits. */
    DATABASE_FLAKY {
        @Override
        boolean isPossibleIn(World world) {
            return world.usesDatabase() && world.maySilenceServers();
        }

        @Override
        Runnable strike(World world, Server victim) {
            world.database.lossFaults++;
            return () -> world.database.lossFaults--;
        }
    },

    /** A server loses both the others and the database that decides who serves. */
    ISOLATED {
        @Override
        boolean isPossibleIn(World world) {
            return world.joining == Joining.DATABASE && world.maySilenceServers();
        }

        @Override
        Runnable strike(World world, Server victim) {
            int address = victim.member.address;
            world.cluster.network.move(address, world.scheduler.random.nextInt(1, Integer.MAX_VALUE));
            world.database.outages[address]++;
            return () -> {
                world.cluster.network.move(address, 0);
                world.database.outages[address]--;
            };
        }

        @Override
        Duration lengthIn(World world) {
            return world.scheduler.between(5000, 15_000);
        }
    },

    /** One or two servers are added, on the victim's side of any split. */
    GROW {
        @Override
        boolean isPossibleIn(World world) {
            return world.joining != Joining.FIXED && world.cluster.inService.size() < World.ADDRESSES;
        }

        @Override
        Runnable strike(World world, Server victim) {
            int[] added = IntStream.range(0, World.ADDRESSES)
                    .filter(address -> !world.cluster.inService.contains(address))
                    .limit(world.scheduler.oneIn(2) ? 1 : 2)
                    .toArray();
            for (int address : added) {
                world.cluster.network.moveBeside(address, victim.member.address);
                world.start(address);
            }
            return () -> IntStream.of(added).forEach(address -> world.cluster.network.move(address, 0));
        }
    },

    /** The two oldest servers are cut off from all that have joined since. */
    FOUNDERS_CUT_OFF {
        @Override
        boolean isPossibleIn(World world) {
            return world.joining != Joining.FIXED && world.cluster.inService.size() > 3;
        }

        @Override
        Runnable strike(World world, Server victim) {
            int side = world.scheduler.random.nextInt(1, Integer.MAX_VALUE);
            IntStream.of(0, 1).forEach(address -> world.cluster.network.move(address, side));
            return () -> IntStream.of(0, 1).forEach(address -> world.cluster.network.move(address, 0));
        }

        @Override
        Duration lengthIn(World world) {
            return world.scheduler.between(5000, 15_000);
        }
    },

    /** A server is killed for good, and retired. */
    SHRINK {
        @Override
        boolean isPossibleIn(World world) {
            return world.joining != Joining.FIXED
                    && world.cluster.inService.size() > world.size
                    && world.cluster.isWhole()
                    && world.survivesKill()
                    && world.servers().stream()
                            .map(server -> server.member)
                            .allMatch(member -> member.decider != null
                                    && member.decider.whyWaiting(member.side()) == null
                                    && member.size() == world.cluster.inService.size());
        }

        @Override
        Runnable strike(World world, Server victim) {
            world.kill(victim);
            world.cluster.inService.remove(victim.member.address);
            world.retire(victim);
            return () -> {};
        }
    },

    /** A server is retired that is only cut off, and comes back. */
    RETIRED_ALIVE {
        @Override
        boolean isPossibleIn(World world) {
            return world.joining != Joining.FIXED && world.cluster.isWhole();
        }

        @Override
        Runnable strike(World world, Server victim) {
            world.retire(victim);
            return SPLIT.strike(world, victim);
        }

        @Override
        Duration lengthIn(World world) {
            return world.scheduler.between(5000, 15_000);
        }
    };

    private static Runnable restart(World world, Predicate<Server> isKilled) {
        List<Server> killed = world.servers().stream().filter(isKilled).toList();
        killed.forEach(world::kill);
        return () -> killed.forEach(server -> world.start(server.member.address));
    }

    boolean isPossibleIn(World world) {
        return true;
    }

    Server victimIn(World world) {
        return world.scheduler.anyOf(world.servers());
    }

    Duration lengthIn(World world) {
        return world.scheduler.between(50, world.scheduler.anyOf(List.of(1000, 6000, 12_000)));
    }

    /** Begins the fault, and returns what ends it. */
    abstract Runnable strike(World world, Server victim);
}
