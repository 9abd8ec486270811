package io.cacheport.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    @Test
    void serverReachesEntriesOnlyThroughTheCamelComponent() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io\\.cacheport\\.(table\\.Table|store\\.Store|store\\.StoredTable|documents\\..*)")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackagesOf(Server.class));
    }
}
