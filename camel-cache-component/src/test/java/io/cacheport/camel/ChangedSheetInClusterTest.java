package io.cacheport.camel;

import static io.cacheport.sheet.FieldType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that share their caches, and start with different sheets. */
class ChangedSheetInClusterTest {
    private static final String THREE = "{'k':1,'v':1}{'k':2,'v':2}{'k':3,'v':3}";

    @AutoClose
    private static final Members members = new Members(1);

    @TempDir
    private Path folder;

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", INT).data("v", INT);
    }

    private Routes startOn(HazelcastInstance member, SheetBuilder... sheets) {
        Sheet[] built = Stream.of(sheets).map(SheetBuilder::build).toArray(Sheet[]::new);
        return Routes.stored(Routes.sqlite(folder.resolve("tables.db")), member, none -> {}, built);
    }

    private Routes start(SheetBuilder... sheets) {
        return startOn(members.get(0), sheets);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerThatComesBackWithAReplacedSheetRunsWithTheClusters(boolean persists) {
        String name = "back-" + persists;
        SheetBuilder old = pairs(name).threshold(1).migrateEvict().set("persist", persists);
        SheetBuilder raised = pairs(name).threshold(10).set("persist", persists);
        try (Routes first = start(old);
                Routes second = start(raised)) {
            second.ask("cache:" + name, THREE);
            try (Routes late = start(old)) {
                late.ask("cache:" + name, "{'k':4,'v':4}");

                assertThat(second.size(name)).isEqualTo(4);
                assertThat(late.component.cache(name).sheet()).isEqualTo(raised.build());
                assertThat(first.component.cache(name).sheetInForce()).isEqualTo(raised.build());

                late.component.addSheet(old.build());
                assertThat(second.size(name)).isEqualTo(4);
                second.component.addSheet(old.build());
                assertThat(first.export(name)).isEqualTo("{'k':4,'v':4}");
            }
        }
    }

    @Test
    void aServerThatYieldsKeepsItsOwnWayOfReadingAndLoading() {
        SheetBuilder second = pairs("own")
                .from("retired")
                .threshold(10)
                .set("loader.uri", "direct:retired")
                .set("loader.rememberMisses", "PT1M");
        SheetBuilder third = pairs("own")
                .from("fresh")
                .set("input.otherFields", "ignore")
                .set("loader.uri", "direct:fresh")
                .set("loader.rememberMisses", "PT1M");
        start(pairs("own").set("loader.uri", "direct:first").set("loader.rememberMisses", "PT1M"))
                .close();
        start(second).close();
        try (Routes late = start(third)) {
            late.ask("cache:own:put", "{'k':1,'fresh':5,'other':6}");

            assertThat(late.export("own")).isEqualTo("{'k':1,'v':5}");
            assertThat(late.component.cache("own").sheet())
                    .isEqualTo(third.threshold(10).build());
        }
    }

    @Test
    void aReplacedSheetIsRecognisedWithItsMembersInAnotherOrder() {
        start(pairs("order").threshold(1).migrateEvict().migrateDrop("gone")).close();
        try (Routes raised = start(pairs("order").threshold(10))) {
            raised.ask("cache:order", THREE);
            start(pairs("order").threshold(1).migrateDrop("gone").migrateEvict())
                    .close();

            assertThat(raised.size("order")).isEqualTo(3);
        }
    }

    @Test
    void addingTheGivenSheetAgainDoesNothingOnceAnotherServerHasAddedAField() {
        try (Routes first = start(pairs("again"));
                Routes second = start(pairs("again").data("w", INT))) {
            second.ask("cache:again", "{'k':1,'v':1,'w':2}");
            first.component.addSheet(pairs("again").build());

            assertThat(second.export("again")).isEqualTo("{'k':1,'v':1,'w':2}");
        }
    }

    @Test
    void aServerFollowsARenameThatAnotherHasMadeAndTheWayOfReadingThatCameWithIt() {
        try (Routes first = start(pairs("follow"));
                Routes second = start(pairs("follow"))) {
            first.ask("cache:follow", THREE);

            second.component.addSheet(Sheet.named("follow")
                    .key("k", INT)
                    .data("w", INT)
                    .from("given")
                    .migrateRename("v", "w")
                    .shards(2)
                    .build());

            assertThat(first.ask("cache:follow", "{'k':2}")).contains("'k':2,'w':2");
            assertThat(first.ask("cache:follow", "{'k':2,'given':7}")).contains("'w':7");
        }
    }

    @Test
    void aRouteOfAnotherServerRefusesAChangeThatWouldBreakItUntilThatServerStops() {
        SheetBuilder renamed = Sheet.named("asked").key("k", INT).data("w", INT).migrateRename("v", "w");
        try (Routes changing = start(pairs("asked"))) {
            changing.ask("cache:asked", THREE);
            try (Routes other = start(pairs("asked"))) {
                other.add(on -> on.from("direct:v").to("cache:asked:get?key=${body}&field=v"));

                assertThat(List.<ThrowingCallable>of(
                                () -> changing.component.preview(renamed.build()),
                                () -> changing.component.addSheet(renamed.build()),
                                () -> start(renamed).close()))
                        .allSatisfy(change -> assertThatThrownBy(change)
                                .hasMessageContainingAll("On server ", "a route would break", "field=v"));
                changing.component.addSheet(pairs("asked").data("more", INT).build());

                assertThat(other.ask("direct:v", "2")).isEqualTo("2");
            }
            changing.component.addSheet(renamed.build());

            assertThat(changing.ask("cache:asked", "{'k':2}")).contains("'w':2");
        }
    }

    @Test
    void eachServerConvertsItsOwnTableAndNoScopeJoinsOrDividesEntriesUnasked() {
        SheetBuilder renamed = Sheet.named("node").key("k", INT).data("w", INT).migrateRename("v", "w");
        try (Routes first = start(pairs("node").scope(Sheet.Scope.NODE));
                Routes second = start(pairs("node").scope(Sheet.Scope.NODE))) {
            first.ask("cache:node", "{'k':1,'v':1}");
            second.ask("cache:node", "{'k':2,'v':2}");

            first.component.addSheet(renamed.scope(Sheet.Scope.NODE).build());
            second.component.cache("node").sheetInForce();

            assertThat(first.export("node")).isEqualTo("{'k':1,'w':1}");
            assertThat(second.export("node")).isEqualTo("{'k':2,'w':2}");
            assertThatThrownBy(() -> first.component.addSheet(
                            renamed.scope(Sheet.Scope.CLUSTER).build()))
                    .hasMessageContaining("starts the table empty");

            first.component.addSheet(renamed.migrateEvict().build());
            first.ask("cache:node", "{'k':3,'w':3}");
            second.component.cache("node").sheetInForce();
            assertThat(second.export("node")).isEqualTo("{'k':3,'w':3}");
        }
    }

    @Test
    void aStartWithAnotherScopeAsksFirstAndNoEntryComesBackWithTheOldScope() {
        try (Routes first = start(pairs("scopes"))) {
            first.ask("cache:scopes", THREE);
            assertThatThrownBy(() -> start(pairs("scopes").scope(Sheet.Scope.NODE)))
                    .hasMessageContaining("starts the table empty");
            assertThat(first.size("scopes")).isEqualTo(3);

            start(pairs("scopes").scope(Sheet.Scope.NODE).migrateEvict()).close();
            assertThatThrownBy(() -> start(pairs("scopes").threshold(9)))
                    .hasMessageContaining("starts the table empty");
            first.component.putInForce(pairs("scopes").scope(Sheet.Scope.NODE).build());
            first.component.putInForce(pairs("scopes").migrateEvict().build());

            assertThat(first.size("scopes")).isZero();
        }
    }

    @Test
    void aServerThatIsFirstBackAfterAllHaveStoppedKeepsTheStoredSheetIfThatHasReplacedItsOwn() {
        SheetBuilder old = pairs("cold").threshold(1).migrateEvict().persist();
        startOn(null, old).close();
        try (Routes alone = startOn(null, pairs("cold").data("w", INT).persist())) {
            alone.ask("cache:cold", THREE);
        }
        try (Routes first = start(old)) {
            assertThat(first.size("cold")).isEqualTo(3);
            assertThat(first.ask("cache:cold", "{'k':1,'w':5}")).contains("'v':1,'w':5");
        }
    }

    @Test
    void aRunningTableRefusesAThresholdThatWouldEvictUnasked() {
        try (Routes first = start(pairs("kept").data("w", INT))) {
            first.ask("cache:kept", THREE);
            SheetBuilder lower = pairs("kept").data("w", INT).threshold(1);

            assertThatThrownBy(() -> start(lower).close()).hasMessageContaining("would remove 2 stored entries");
            assertThatThrownBy(() -> first.component.addSheet(lower.build()))
                    .hasMessageContaining("would remove 2 stored entries");

            assertThat(first.size("kept")).isEqualTo(3);
        }
    }

    @Test
    void aServerThatIsRefusedForItsLastSheetHasAppliedNone() {
        try (Routes first = start(pairs("early"), pairs("late"))) {
            first.ask("cache:early", THREE);
            first.ask("cache:late", THREE);

            assertThatThrownBy(() -> start(
                                    pairs("early").threshold(1).migrateEvict(),
                                    pairs("late").threshold(1))
                            .close())
                    .hasMessageContaining("late: a threshold of 1");
            assertThat(first.size("early")).isEqualTo(3);
        }
    }
}
