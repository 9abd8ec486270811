package io.cacheport.simulation;

import io.cacheport.sheet.Sheet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One run: the servers start, faults strike while the checks do their work, and all is healed. */
final class Simulation {
    /** The same for every run of a seed. */
    record Result(long events, long digest) {}

    private final World world;
    private final Scheduler scheduler;
    private int faultsUnderWay;

    private Simulation(World world) {
        this.world = world;
        this.scheduler = world.scheduler;
        for (Sheet sheet : world.sheets) {
            WritesCountOnce withIds = new WritesCountOnce(world, sheet, true);
            world.checks.addAll(List.of(
                    new OneCopyServes(world, sheet),
                    withIds,
                    new WritesCountOnce(world, sheet, false),
                    new FeedsMissNothing(world, sheet),
                    new LookupsAreFresh(world, withIds),
                    new CopiesAgree(world, sheet)));
        }
    }

    /** Runs a seed. If a check fails, the error names the seed and the event, and shows what led up to it. */
    static Result run(long seed, int faults) throws SQLException {
        return run(seed, Joining.FIXED, faults, World.Subject.TABLES);
    }

    /** Runs a seed in which servers come and go. */
    static Result run(long seed, Joining joining, int faults) throws SQLException {
        return run(seed, joining, faults, World.Subject.TABLES);
    }

    /** Runs a seed with persistent documents in place of the tables. */
    static Result runDocuments(long seed, int faults) throws SQLException {
        return run(seed, Joining.FIXED, faults, World.Subject.DOCUMENTS);
    }

    /** Runs a seed with transfers between several shards. */
    static Result runTransfers(long seed, int faults) throws SQLException {
        return run(seed, Joining.FIXED, faults, World.Subject.TRANSFERS);
    }

    /** Runs a seed with those transfers, on a table whose sheet keeps changing. */
    static Result runChanges(long seed, int faults) throws SQLException {
        return run(seed, Joining.FIXED, faults, World.Subject.CHANGES);
    }

    /** Runs a seed in which the servers lose their database for over a minute, and a new one starts that has it. */
    static Result runNewcomerInOutage(long seed) throws SQLException {
        return run(seed, Joining.DATABASE, World.Subject.TABLES, Simulation::startNewcomerInOutage);
    }

    private static Result run(long seed, Joining joining, int faults, World.Subject subject) throws SQLException {
        return run(seed, joining, subject, simulation -> simulation.strikeAtRandom(faults));
    }

    private static Result run(long seed, Joining joining, World.Subject subject, Consumer<Simulation> faults)
            throws SQLException {
        try (World world = new World(seed, joining, subject)) {
            if (subject.hasLedger()) {
                TransfersStayWhole transfers = new TransfersStayWhole(world);
                if (subject == World.Subject.CHANGES) {
                    world.checks.add(new SheetsChangeWhole(world, transfers.sheet));
                }
                world.checks.add(transfers);
            }
            if (subject == World.Subject.DOCUMENTS) {
                world.checks.add(new DocumentsStayWhole(world));
            }
            try {
                new Simulation(world).run(faults);
            } catch (AssertionError e) {
                throw new AssertionError(
                        "Seed " + seed + ", event " + world.scheduler.events() + ": " + e.getMessage() + "\n"
                                + world.trace.last(Integer.getInteger("simulation.lines", 40)),
                        e);
            }
            return new Result(world.scheduler.events(), world.scheduler.digest());
        }
    }

    private void run(Consumer<Simulation> faults) {
        IntStream.range(0, world.size).forEach(world::start);
        awaitServers();
        scheduler.sleep(Duration.ofSeconds(2)); // until the database knows that the feeds are followed
        world.checks.forEach(Check::start);
        faults.accept(this);
        world.trace.add("all is healed");
        scheduler.sleep(SimulatedCluster.SILENCE); // a member may yet be dropped for its earlier silence
        awaitServers();
        world.checks.forEach(Check::afterHealing);
    }

    private void strikeAtRandom(int faults) {
        for (int i = 0; i < faults; i++) {
            awaitMoment();
            strike();
        }
        scheduler.await(() -> faultsUnderWay == 0);
    }

    /** This is no {@link Fault}, as a split that overlapped it would lose the tables in memory, as the manual says. */
    private void startNewcomerInOutage() {
        IntStream.range(0, world.size).forEach(address -> world.database.outages[address]++);
        scheduler.sleep(Duration.ofSeconds(65));
        world.cluster.inService.add(world.size);
        world.startNow(world.size);
        scheduler.sleep(Duration.ofSeconds(15));
        IntStream.range(0, world.size).forEach(address -> world.database.outages[address]--);
    }

    private void awaitServers() {
        world.eventually(
                "every server to open its tables",
                () -> world.servers().size() == world.cluster.inService.size()
                        && world.servers().stream()
                                .allMatch(server ->
                                        world.sheets.stream().allMatch(sheet -> server.table(sheet) != null)));
    }

    /** Events come in bursts, so counting a few after a pause tends to end in the midst of some exchange. */
    private void awaitMoment() {
        scheduler.sleep(scheduler.between(0, scheduler.anyOf(List.of(300, 3000, 6000, 12_000))));
        long event = scheduler.events() + scheduler.random.nextInt(50);
        scheduler.await(() -> scheduler.events() >= event && !world.servers().isEmpty());
    }

    private void strike() {
        Fault fault = scheduler.anyOf(Stream.of(Fault.values())
                .filter(each -> each.isPossibleIn(world))
                .toList());
        Server victim = fault.victimIn(world);
        String name = fault + " (" + victim.member.id + ")";
        world.trace.add(name + " begins");
        Runnable end = fault.strike(world, victim);
        faultsUnderWay++;
        scheduler.after(fault.lengthIn(world), world.outside, () -> {
            world.trace.add(name + " ends");
            end.run();
            faultsUnderWay--;
        });
    }
}
