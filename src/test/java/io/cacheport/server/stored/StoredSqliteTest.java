package io.cacheport.server.stored;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredSqliteTest {
    @Test
    void aDatabaseOfVersion1AnswersAsTheReleaseThatWroteItDid(@TempDir Path folder) throws Exception {
        Fixtures.gunzip("tables-1/sqlite.db.gz", folder.resolve("data/tables.db"));

        StoredTables.check(folder);
    }
}
