package io.cacheport.server;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.cacheport.camel.CacheRejectedException;
import io.cacheport.store.StoreException;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final String SERVER = "io.cacheport.server";
    private static final JavaClasses PROJECT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.cacheport");

    /** What reads the system's time or pauses by it, as a call or a method reference. */
    private static final String SYSTEM_TIME = "java\\.(lang\\.System\\.(nanoTime|currentTimeMillis)"
            + "|time\\.(\\w+\\.now|(Clock|InstantSource)\\.system\\w*)"
            + "|.*\\.(Thread|TimeUnit)\\.sleep"
            + "|.*\\.LockSupport\\.park\\w*)\\(.*";

    /** What runs a task later. */
    private static final String TIMERS = "java\\.util\\..*(schedule\\w*|delayedExecutor)\\(.*";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .cli     | server access broker jms port
            ''       | access broker http jms port sheets threads
            .http    | access broker jms port sheets threads
            .sheets  | broker files port
            .jms     | access broker files port threads
            .broker  | access threads
            .port    | ''
            .access  | files
            .routes  | files
            .threads | ''
            .files   | ''""")
    void packageUsesOnlyThoseBelowIt(String name, String below) {
        List<String> allowed = Stream.concat(
                        Stream.of(SERVER + name),
                        Stream.of(below.split(" "))
                                .map(other -> other.equals("server") ? SERVER : SERVER + "." + other))
                .toList();

        assertThat(PROJECT.getPackage(SERVER + name).getClassDependenciesFromThisPackage())
                .filteredOn(use -> use.getTargetClass().getPackageName().startsWith(SERVER))
                .filteredOn(use -> !allowed.contains(use.getTargetClass().getPackageName()))
                .isEmpty();
    }

    @Test
    void serverReachesEntriesOnlyThroughTheCamelComponent() {
        noClasses()
                .that()
                .resideInAPackage(SERVER + "..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "io\\.cacheport\\.(table\\.Table|store\\.hazelcast\\.Store|store\\.TableClient|documents\\..*|shard\\..*)")
                .check(PROJECT);
    }

    @Test
    void onlyThePortClientJudgesOutcomes() {
        noClasses()
                .that()
                .resideInAPackage(SERVER + "..")
                .and()
                .resideOutsideOfPackage(SERVER + ".port")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(CacheRejectedException.class, StoreException.Kind.class)
                .check(PROJECT);
    }

    @Test
    void heapIsSharedOutOnlyByTheBudget() {
        noClasses()
                .that()
                .resideInAPackage(SERVER + "..")
                .should()
                .callMethod(Runtime.class, "maxMemory")
                .check(PROJECT);
    }

    /** The other two write a draft beside the file that it is then moved onto. */
    @Test
    void onlyTheSpoolKeepsBytesInATemporaryFile() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.(Spool|UsersFile|SigningKeys)")
                .should()
                .callMethodWhere(target(name("createTempFile")))
                .check(PROJECT);
    }

    @Test
    void timeComesFromTheClock() {
        noClasses()
                .that()
                .resideInAPackage(SERVER + "..")
                .should()
                .accessTargetWhere(uses(SYSTEM_TIME))
                .check(PROJECT);
    }

    /** The commands and the server put the parts together. */
    @Test
    void theClockIsPassedIn() {
        noClasses()
                .that()
                .resideInAPackage(SERVER + "..")
                .and()
                .haveNameNotMatching(".*\\.(Server|cli\\..*)")
                .should()
                .accessField(Clock.class, "SYSTEM")
                .check(PROJECT);
    }

    @Test
    void whatRunsLaterIsABackgroundTask() {
        noClasses()
                .that()
                .resideInAPackage(SERVER + "..")
                .should()
                .accessTargetWhere(uses(TIMERS))
                .check(PROJECT);
    }

    @Test
    void noTypeOfTheServerSharesItsNameWithAnotherOrWithAPublicOneOfTheLibrary() {
        List<String> own = names(type -> type.getPackageName().startsWith(SERVER));
        List<String> library = names(type -> !type.getPackageName().startsWith(SERVER)
                && type.isTopLevelClass()
                && type.getModifiers().contains(JavaModifier.PUBLIC));

        assertThat(own).doesNotHaveDuplicates().doesNotContainAnyElementsOf(library);
    }

    private static DescribedPredicate<JavaAccess<?>> uses(String members) {
        return DescribedPredicate.describe(
                members, access -> access.getTarget().getFullName().matches(members));
    }

    private static List<String> names(Predicate<JavaClass> which) {
        return PROJECT.stream()
                .filter(which)
                .map(JavaClass::getSimpleName)
                .filter(name -> name.matches("[A-Z]\\w+"))
                .toList();
    }
}
