package io.cacheport;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.time.Clock;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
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

    /** What reads the system's time or pauses by it, as a call or a method reference. */
    private static final String SYSTEM_TIME = "java\\.(lang\\.System\\.(nanoTime|currentTimeMillis)"
            + "|time\\.(\\w+\\.now|(Clock|InstantSource)\\.system\\w*)"
            + "|.*\\.(Thread|TimeUnit)\\.sleep"
            + "|.*\\.LockSupport\\.park\\w*)\\(.*";

    /** What runs a task later. */
    private static final String TIMERS = "java\\.util\\..*(schedule\\w*|delayedExecutor)\\(.*";

    /** Names with no dot are packages of ours. Each stands for its subpackages too. */
    @ParameterizedTest
    @CsvSource({
        "time,",
        "memory,         time",
        "jdbc,           time",
        "value,          com.fasterxml com.ctc org.codehaus.stax2 inet.ipaddr",
        "formula,        value com.ezylang",
        "sheet,          value formula com.fasterxml com.networknt",
        "table,          value formula sheet memory",
        "format,         value sheet table memory org.dhatim com.fasterxml com.ctc org.codehaus.stax2 org.apache.commons de.siegmar",
        "format.common,  value sheet table com.fasterxml com.ctc org.codehaus.stax2 org.apache.commons.io",
        "format.json,    value sheet table io.cacheport.format.common com.fasterxml",
        "format.xml,     value sheet table io.cacheport.format.common com.fasterxml com.ctc org.codehaus.stax2",
        "format.csv,     value sheet table io.cacheport.format.common com.fasterxml org.apache.commons.csv de.siegmar",
        "format.objects, value sheet table io.cacheport.format.common io.cacheport.format.json com.fasterxml",
        "format.file,    value sheet table memory format org.apache.commons.io org.dhatim",
        "infer,          value sheet table format com.fasterxml",
        "shard,          time value sheet table memory",
        "persist,        time sheet table shard jdbc",
        "store,          time value sheet table memory shard persist com.hazelcast",
        "documents,      time value sheet table memory shard store com.fasterxml",
        "engine,         time value sheet table memory shard store documents io.cacheport.format.json io.cacheport.format.common",
        "camel,          time value sheet table memory shard store documents engine jdbc format org.apache.camel org.apache.kafka com.hazelcast com.fasterxml org.w3c org.springframework io.micrometer"
    })
    void aPackageUsesOnlyWhatLiesBelowIt(String name, String allowed) {
        Stream<String> named = Stream.ofNullable(allowed)
                .flatMap(names -> Arrays.stream(names.split(" ")))
                .map(each -> (each.contains(".") ? each : "io.cacheport." + each) + "..");
        Stream<String> always = Stream.of(
                "io.cacheport." + name + "..",
                "java..",
                "javax..",
                "org.jspecify..",
                "org.slf4j..",
                "com.google.errorprone..");
        classes()
                .that()
                .resideInAPackage("io.cacheport." + name + "..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(Stream.concat(named, always).toArray(String[]::new))
                .check(LIBRARY);
    }

    @Test
    void theFormatsPackagesHaveNoCycle() {
        slices().matching("io.(**)")
                .should()
                .beFreeOfCycles()
                .check(LIBRARY.that(resideInAPackage("io.cacheport.format..")));
    }

    @Test
    void onlyTheStoreCallsHazelcastAndOnlyOneClassItsInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.cacheport.store..")
                .should()
                .callMethodWhere(target(owner(resideInAPackage("com.hazelcast.."))))
                .check(LIBRARY);
        noClasses()
                .that()
                .doNotHaveSimpleName("HazelcastInternals")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.hazelcast..impl..", "com.hazelcast.internal..", "com.hazelcast.spi.properties")
                .check(LIBRARY);
    }

    /** So the protocols run in the simulation too. The two exceptions are named in users' configurations. */
    @Test
    void theRestOfTheStoreKnowsNothingOfHazelcast() {
        noClasses()
                .that()
                .resideInAPackage("io.cacheport.store..")
                .and()
                .resideOutsideOfPackage("io.cacheport.store.hazelcast")
                .and()
                .haveNameNotMatching(".*\\.(Cluster|ShardMerge)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.hazelcast..", "io.cacheport.store.hazelcast")
                .check(LIBRARY);
    }

    @Test
    void whatHandlesOneMessageOrLoadKnowsNeitherTheComponentNorItsEndpoints() {
        noClasses()
                .that()
                .resideInAPackage("io.cacheport.camel.*")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(Cache(Component|Endpoint|Producer|Consumer)|ComponentRuntime)")
                .check(LIBRARY);
    }

    @Test
    void onlyThreeClassesNeedTheOptionalCamelSqlAndSpring() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.(ExactSqlRows|SqlDeliveries|SpringProperties)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.camel.component.sql..", "org.springframework..")
                .check(LIBRARY);
    }

    @Test
    void onlyOneClassNeedsTheOptionalMicrometer() {
        noClasses()
                .that()
                .doNotHaveSimpleName("CacheMeters")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.micrometer..")
                .check(LIBRARY);
    }

    @Test
    void onlyOneClassNeedsTheOptionalCamelFile() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.ConsumedFile(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.camel.component.file..")
                .check(LIBRARY);
    }

    @Test
    void onlyWhatAKafkaEndpointLoadsNeedsTheOptionalKafka() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.cacheport.camel.kafka")
                .and()
                .haveNameNotMatching(".*\\.(KafkaTopic|TopicSource)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.camel.component.kafka..", "org.apache.kafka..")
                .check(LIBRARY);
    }

    @Test
    void onlyTheBudgetAsksHowLargeTheHeapIsAndNobodyCallsTheCollector() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(MemoryBudget.class)
                .should()
                .callMethod(Runtime.class, "maxMemory")
                .check(LIBRARY);
        noClasses().should().callMethod(System.class, "gc").check(LIBRARY);
    }

    @Test
    void theTableKnowsNothingOfThreadsOrWires() {
        noClasses()
                .that()
                .resideInAPackage("io.cacheport.table..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, DataInput.class, DataOutput.class)
                .check(LIBRARY);
    }

    @Test
    void timeComesFromTheClock() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.cacheport.time")
                .should()
                .accessTargetWhere(uses(SYSTEM_TIME))
                .check(LIBRARY);
    }

    /** The component passes it on. The others serve a whole JVM or a Hazelcast member, which may have no component. */
    @Test
    void theClockIsPassedIn() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.cacheport.time")
                .and()
                .haveNameNotMatching(
                        ".*\\.(CacheComponent|CachePlugin|MemoryBudget|Cluster|MemberMemory|HazelcastMembership|HazelcastInternals)")
                .should()
                .accessField(Clock.class, "SYSTEM")
                .check(LIBRARY);
    }

    /** The watch of a member begins before any component, and a transaction that was given up outlasts its own. */
    @Test
    void whatRunsLaterIsABackgroundTask() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.cacheport.time")
                .and()
                .haveNameNotMatching(".*\\.(GreetingWatch|DatabaseTransaction)")
                .should()
                .accessTargetWhere(uses(TIMERS))
                .check(LIBRARY);
    }

    private static DescribedPredicate<JavaAccess<?>> uses(String members) {
        return DescribedPredicate.describe(
                members, access -> access.getTarget().getFullName().matches(members));
    }

    @Test
    void whatIsStoredDependsOnNoWireFormAndOnNoOrderOfConstantsOrCases() {
        String wire = ".*\\.\\w+Wire(\\$.*)?";
        noClasses()
                .that()
                .resideInAnyPackage("io.cacheport.shard..", "io.cacheport.persist")
                .and()
                .haveNameNotMatching(wire)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(wire)
                .orShould()
                .callMethodWhere(target(owner(simpleName("Codec"))).and(target(nameMatching("constant|sealed"))))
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
