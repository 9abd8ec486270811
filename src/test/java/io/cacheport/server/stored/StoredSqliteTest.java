package io.cacheport.server.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.server.Server;
import io.cacheport.server.Servers;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StoredSqliteTest {
    @Test
    void aDatabaseOfVersion1AnswersAsTheReleaseThatWroteItDid(@TempDir Path folder) throws Exception {
        Path file = Fixtures.gunzip("tables-1/sqlite.db.gz", folder.resolve("data/tables.db"));

        StoredTables.check(folder);

        assertThat(version(file))
                .as("what release 0.2.0 reads, and refuses unless it is 1")
                .isGreaterThan(1);
    }

    @Test
    void aDatabaseOfVersion1TakesDocuments(@TempDir Path folder) throws Exception {
        Fixtures.gunzip("tables-1/sqlite.db.gz", folder.resolve("data/tables.db"));
        List<Sheet> files = List.of(
                Sheet.named("files").kind(Sheet.Kind.DOCUMENTS).persist().build());
        try (Server server = Servers.start(folder, files)) {
            server.context().createProducerTemplate().sendBody("cache:files:save?key=k", "kept");
        }

        try (Server server = Servers.start(folder, files)) {
            assertThat(server.context().createProducerTemplate().requestBody("cache:files:read?key=k", ""))
                    .isEqualTo("kept");
        }
    }

    @Test
    void aStartThatIsRefusedLeavesADatabaseOfVersion1WholeAndOfThatVersion(@TempDir Path folder) throws Exception {
        Path file = Fixtures.gunzip("tables-1/sqlite.db.gz", folder.resolve("data/tables.db"));
        Sheet otherKey =
                Sheet.named("totals").key("id", FieldType.INT).persist().build();
        Sheet fresh = Sheet.named("fresh").kind(Sheet.Kind.DOCUMENTS).persist().build();

        assertThatThrownBy(() -> Servers.start(folder, List.of(fresh, otherKey)))
                .hasStackTraceContaining("has no value for the key field \"id\"");

        assertThat(version(file)).isOne();
        StoredTables.check(folder);
    }

    private static int version(Path file) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT MAX(version) FROM cacheport_format")) {
            row.next();
            return row.getInt(1);
        }
    }
}
