package io.cacheport.persist;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class DatabaseExceptionTest {
    @Test
    void aDriversFullStopIsLeftOutSoThatASentenceCanFollow() {
        SQLException refused = new SQLException("Too many connections.");

        assertThat(DatabaseException.away(refused)).hasMessageEndingWith("connections");
        assertThat(DatabaseException.silent(refused)).hasMessageEndingWith("connections");
        assertThat(DatabaseException.damaged(refused)).hasMessageContaining("connections. It is");
    }
}
