package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checker finds each kind of broken promise. */
class HistoryTest {
    private static final long SECOND = 1_000_000_000;

    /** Returns a history of a write every ten seconds, whose replies gave these values. */
    private static History of(long... answers) {
        History history = new History();
        for (int i = 1; i <= answers.length; i++) {
            history.wrote(10 * SECOND * i, 10 * SECOND * i + SECOND, answers[i - 1]);
        }
        return history;
    }

    @Test
    void aLostWriteAndADoubledOneAreFound() {
        assertThat(of(1, 2, 3).violations()).isEmpty();
        assertThat(of(1, 2, 2).violations()).singleElement().asString().contains("was lost");
        assertThat(of(1, 3, 4).violations()).singleElement().asString().contains("twice");
    }

    @ParameterizedTest
    @CsvSource({"23, 1,", "25, 1, too old", "25, 2,", "25, 3, twice", "30, 3,"})
    void aLookupMayBeThreeSecondsOldOrSeeAWriteThatIsUnderWay(long second, long found, String violation) {
        History history = of(1, 2, 3);
        history.found(second * SECOND, second * SECOND + 1, found);

        assertThat(history.violations()).hasSize(violation == null ? 0 : 1).allMatch(each -> each.contains(violation));
    }
}
