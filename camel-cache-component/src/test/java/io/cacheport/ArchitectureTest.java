package io.cacheport;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.Clock;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.cacheport");

    @ParameterizedTest
    @CsvSource({
        "value,     com.fasterxml com.ctc org.codehaus.stax2",
        "formula,   com.ezylang",
        "sheet,     io.cacheport.formula com.fasterxml com.networknt",
        "table,     io.cacheport.sheet io.cacheport.formula",
        "format,    io.cacheport.sheet io.cacheport.table com.fasterxml",
        "format.json,    io.cacheport.format io.cacheport.sheet io.cacheport.table com.fasterxml",
        "format.xml,     io.cacheport.format io.cacheport.sheet io.cacheport.table com.ctc org.codehaus.stax2",
        "format.csv,     io.cacheport.format io.cacheport.sheet io.cacheport.table de.siegmar",
        "format.objects, io.cacheport.format io.cacheport.sheet io.cacheport.table com.fasterxml",
        "store,     io.cacheport.sheet io.cacheport.table com.hazelcast",
        "documents, io.cacheport.sheet io.cacheport.table io.cacheport.store com.hazelcast com.fasterxml",
        "camel,     io.cacheport org.apache.camel com.hazelcast com.fasterxml org.w3c"
    })
    void aPackageUsesOnlyWhatLiesBelowIt(String name, String allowed) {
        String[] packages = Stream.concat(
                        Stream.of(
                                "io.cacheport." + name,
                                "io.cacheport.value",
                                "io.cacheport.memory",
                                "com.google.errorprone",
                                "java",
                                "javax",
                                "org.jspecify",
                                "org.slf4j"),
                        Arrays.stream(allowed.split(" ")))
                .map(prefix -> prefix + "..")
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage("io.cacheport." + name)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(LIBRARY);
    }

    @Test
    void theTableAsksNoClock() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.cacheport.table", "io.cacheport.sheet", "io.cacheport.formula", "io.cacheport.value")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(Clock.class)
                .check(LIBRARY);
    }

    @Test
    void nothingUsesJavaSerialisation() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ObjectInputStream.class, ObjectOutputStream.class)
                .check(LIBRARY);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        LIBRARY.forEach(type -> assertThat(type.getPackage().isAnnotatedWith(NullMarked.class))
                .as(type.getPackageName())
                .isTrue());
    }
}
