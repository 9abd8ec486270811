package io.cacheport.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A strand that blocks without telling its clock hangs the run, and the time-out then ends it. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SimulationTest {
    private static final int FAULTS = 40;

    /** The property {@code simulation.seeds} is one seed, or a range such as {@code 1-500}. */
    static LongStream seeds() {
        String[] range = System.getProperty("simulation.seeds", "1-6").split("-", 2);
        return LongStream.rangeClosed(Long.parseLong(range[0]), Long.parseLong(range[range.length - 1]));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theClusterKeepsItsPromisesThroughFaultsAndGoesOnOnceHealed(long seed) throws SQLException {
        Simulation.run(seed, FAULTS);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Tag("slow")
    void persistentDocumentsStayWholeThroughFaults(long seed) throws SQLException {
        Simulation.runDocuments(seed, FAULTS);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Tag("slow")
    void transfersBetweenShardsStayWholeThroughFaults(long seed) throws SQLException {
        Simulation.runTransfers(seed, FAULTS);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Tag("slow")
    void aSheetChangesWholeThroughFaultsAndLosesNoTransfer(long seed) throws SQLException {
        Simulation.runChanges(seed, FAULTS);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Tag("slow")
    void aMajorityKeepsThosePromisesWhileServersAreAddedAndRetired(long seed) throws SQLException {
        Simulation.run(seed, Joining.RESIZED, FAULTS);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Tag("slow")
    void aDatabaseKeepsThosePromisesForAnyNumberOfServers(long seed) throws SQLException {
        Simulation.run(seed, Joining.DATABASE, FAULTS);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Tag("slow")
    void aNewcomerFindsTheServersThatHaveLongBeenWithoutTheDatabase(long seed) throws SQLException {
        Simulation.runNewcomerInOutage(seed);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    @Tag("slow")
    void aSeedReplaysEventForEvent(long seed) throws SQLException {
        assertThat(Simulation.run(seed, FAULTS / 4)).isEqualTo(Simulation.run(seed, FAULTS / 4));
    }
}
