package io.cacheport.shard;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Membership;
import io.cacheport.store.term.TermRegistry;
import io.cacheport.table.Entry;
import io.cacheport.table.Messages;
import io.cacheport.table.Request;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Step;
import io.cacheport.table.request.Intent;
import io.cacheport.time.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which copy of a shard may serve, and which is kept when two meet. */
class TermsTest {
    private static final long MEMBERS = 42;

    private ClusterView view = new ClusterView(MEMBERS, 1);
    private final FakeClock clock = new FakeClock(1000);
    private final ShardEnvironment host = new ShardEnvironment(new MemoryBudget(1 << 30), true, clock, () -> view);

    private final class Copy {
        final Sheet sheet;
        final Shard shard;
        Copy backup;

        Copy() {
            this(pairs().build());
        }

        Copy(Sheet sheet) {
            this(sheet, new Shard(sheet));
        }

        Copy(Sheet sheet, Shard shard) {
            this.sheet = sheet;
            this.shard = shard;
        }

        Response run(Command command) {
            long epoch =
                    shard.run(new Call(new Command.Describe(), 0, null), host) instanceof Response.Described described
                            ? described.epoch()
                            : 0;
            Response response = shard.run(new Call(command, epoch, null), host);
            if (backup != null && response instanceof Response.Applied applied) {
                backup.shard.follow(applied, host);
            }
            return response;
        }

        Response claim(long term, TermRecord known, boolean mayBeLost) {
            return run(new TermCommand.Claim(sheet, term, MEMBERS, List.of(known), mayBeLost));
        }

        /** Begins and opens a term, and returns what the members would have registered. */
        TermRecord serve(long term, TermRecord known) {
            assertThat(claim(term, known, false)).isInstanceOf(Response.Applied.class);
            run(new TermCommand.Open(term));
            return new TermRecord(shard.position().history(), term, measure().losses(), 3);
        }

        Response send(String json) {
            Request request = Messages.request(sheet, Intent.INPUT, json);
            return run(new Command.Apply(request, request.writes()));
        }

        List<String> all() {
            return Messages.show(sheet, ((Response.Found) send("{'$all':true}")).rows());
        }

        Response.Measured measure() {
            return (Response.Measured) run(new Command.Measure());
        }

        Copy meets(Copy other, boolean isExisting) {
            return new Copy(sheet, isExisting ? shard.mergeWith(other.shard) : other.shard.mergeWith(shard));
        }
    }

    private final Copy owner = new Copy();
    private final Copy backup = new Copy();

    private TermRecord firstTerm() {
        owner.backup = backup;
        TermRecord known = owner.serve(1, TermRecord.NONE);
        owner.send("{'k':1,'v':'both'}");
        owner.backup = null;
        return known;
    }

    @Test
    void aCopyServesOnlyWhileItsMemberSeesTheClusterAsItDidWhenItsTermBegan() {
        TermRecord known = firstTerm();
        assertThat(unclaimedIn(backup.send("{'k':1}"))).isEqualTo(1);

        view = new ClusterView(MEMBERS, ClusterView.NO_MAJORITY);
        assertThat(unclaimedIn(owner.send("{'k':1}"))).isEqualTo(1);
        assertThat(unclaimedIn(owner.claim(2, known, true))).isEqualTo(1);

        view = new ClusterView(MEMBERS, 2);
        owner.claim(2, known, false);
        assertThat(unclaimedIn(owner.send("{'k':1}"))).isEqualTo(2);
        view = new ClusterView(MEMBERS, 3);
        owner.run(new TermCommand.Open(2));
        assertThat(unclaimedIn(owner.send("{'k':1}"))).isEqualTo(2);

        owner.serve(3, known);
        assertThat(owner.all()).containsExactly("found 1,both");
    }

    @Test
    void aCopyThatWasLeftBehindOrIsBlankServesOnlyOnceTheShardIsGivenUpAndCountsThat() {
        TermRecord later = backup.serve(2, firstTerm());
        view = new ClusterView(MEMBERS, 2);

        for (Copy outdated : List.of(owner, new Copy())) {
            assertThat(outdated.claim(3, later, false)).isEqualTo(new Response.Missing());
            outdated.claim(3, later, true);
            outdated.run(new TermCommand.Open(3));
            assertThat(outdated.measure().losses()).isOne();
        }
        assertThat(owner.all()).containsExactly("found 1,both");
    }

    @Test
    void aLostShardAnswersNoLookupOfASourceUntilItIsLoadedEvenIfAnOlderLoadIsLeft() {
        owner.backup = backup;
        TermRecord first = owner.serve(1, TermRecord.NONE);
        load(owner);
        owner.backup = null;
        TermRecord later = backup.serve(2, first);
        assertThat(lookUpSource(backup)).isInstanceOf(Response.Found.class);
        view = new ClusterView(MEMBERS, 2);

        for (Copy outdated : List.of(owner, new Copy())) {
            outdated.claim(3, later, true);
            outdated.run(new TermCommand.Open(3));
            assertThat(lookUpSource(outdated)).isEqualTo(new Response.Unloaded(""));
            load(outdated);
            assertThat(lookUpSource(outdated)).isInstanceOf(Response.Found.class);
        }
    }

    @Test
    void anOlderCopyThatTurnsUpIsNotCutDownToTheThresholdOfTheNewShard() {
        owner.serve(7, TermRecord.NONE);
        owner.send("{'k':1,'v':'old'}{'k':2,'v':'old'}");
        clock.advance(Duration.ofMillis(1));
        Copy anew = new Copy(pairs().threshold(1).build());
        TermRecord known = anew.serve(1, TermRecord.NONE);

        Copy merged = owner.meets(anew, true);

        merged.serve(8, known);
        merged.run(new Command.Sweep());
        assertThat(merged.all()).hasSize(2);
    }

    private static void load(Copy copy) {
        copy.run(new StagingCommand.Begin(7, 0));
        copy.run(new StagingCommand.Stage(7, List.of(new StagedEntry(0, 0, Entry.of("1", "a"), 0))));
        copy.run(new StagingCommand.Replace(7, true, 0, null));
    }

    private Response lookUpSource(Copy copy) {
        long epoch = ((Response.Described) copy.run(new Command.Describe())).epoch();
        Request request = Messages.request(copy.sheet, Intent.LOOKUP, "{'k':1}");
        return copy.shard.run(new Call(new Command.Apply(request, false), epoch, null, false, true), host);
    }

    @Test
    void aBackupThatHasMissedACommitAcknowledgesNoLaterOneAndSoMayTakeOver() {
        TermRecord known = firstTerm();
        Response.Applied missed = (Response.Applied) owner.send("{'k':2,'v':'missed'}");
        Response.Applied later = (Response.Applied) owner.send("{'k':3,'v':'later'}");

        assertThat(backup.shard.follow(later, host)).isFalse();
        assertThat(backup.shard.follow(missed, host)).isTrue();

        backup.serve(2, known);
        assertThat(backup.all()).containsExactly("found 1,both", "found 2,missed");
        assertThat(backup.measure().losses()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theLaterTermWinsAMergeOverTheLongerHistoryWhicheverSideIsTheExistingOne(boolean isExisting) {
        TermRecord later = backup.serve(2, firstTerm());
        backup.send("{'k':2,'v':'majority'}");
        for (int k = 2; k < 6; k++) {
            owner.send("{'k':" + k + ",'v':'minority'}");
        }

        Copy merged = backup.meets(owner, isExisting);

        merged.serve(3, later);
        assertThat(merged.all()).containsExactly("found 1,both", "found 2,majority");
        assertThat(merged.measure())
                .extracting(Response.Measured::discardedWrites, Response.Measured::losses)
                .containsExactly(4L, 0L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withinATermTheLongerHistoryWins(boolean isExisting) {
        TermRecord known = firstTerm();
        owner.send("{'k':2,'v':'owner'}");

        Copy merged = owner.meets(backup, isExisting);

        merged.serve(2, known);
        assertThat(merged.all()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void anOlderCopyThatTurnsUpWinsOnlyIfTheNewShardHasTakenNoWrite(boolean isExisting, boolean written) {
        owner.serve(7, TermRecord.NONE);
        owner.send("{'k':1,'v':'old'}");
        clock.advance(Duration.ofMillis(1));
        Copy anew = new Copy(pairs().data("note", FieldType.STRING).build());
        TermRecord known = anew.serve(1, TermRecord.NONE);
        if (written) {
            anew.send("{'k':2,'v':'new'}");
        }

        Copy merged = anew.meets(owner, isExisting);

        merged.serve(8, known);
        merged.send("{'k':3,'note':'n'}");
        assertThat(merged.all()).containsExactly(written ? "found 2,new,-" : "found 1,old,-", "found 3,-,n");
        assertThat(merged.measure().losses()).isEqualTo(written ? 1 : 0);
    }

    @Test
    void aHistoryOfWhichNoCopyIsLeftIsCountedAsLostOnceWhenAMemberThatKnewOfItIsBack() {
        TermRecord old = firstTerm();
        clock.advance(Duration.ofMillis(1));
        Copy anew = new Copy();
        TermRecord known = anew.serve(1, TermRecord.NONE);

        for (long term = 2; term <= 3; term++) {
            anew.run(new TermCommand.Claim(anew.sheet, term, MEMBERS, List.of(known, old), false));
            assertThat(anew.measure().losses()).isOne();
        }
    }

    @Test
    void aLoadDoesNotMakeANewShardOutrankOldCopiesAndOfThoseTheLaterWinsWhicheverComesFirst() {
        TermRecord old = backup.serve(2, firstTerm());
        backup.send("{'k':2,'v':'later'}");
        clock.advance(Duration.ofMillis(1));
        Copy anew = new Copy();
        TermRecord known = anew.serve(1, TermRecord.NONE);
        anew.run(new Command.Apply(Request.of(new Step.Watch(0, Entry.of("9"), 99)), true));
        anew.run(new Command.Apply(Request.of(new Step.Fill(0, Entry.of("9", "loaded"), true, 0, 99)), true));

        Copy merged = anew.meets(owner, true).meets(backup, true);

        merged.run(new TermCommand.Claim(merged.sheet, 3, MEMBERS, List.of(known, old), false));
        merged.run(new TermCommand.Open(3));
        assertThat(merged.all()).containsExactly("found 1,both", "found 2,later");
        assertThat(merged.measure().losses()).isZero();
    }

    private static long unclaimedIn(Response response) {
        return ((Response.Unclaimed) response).position().term();
    }

    @Test
    void aLossIsCountedAlthoughItsOnlyWitnessRejoinsBetweenAPollAndItsRegistration() {
        TermRegistry witness = new TermRegistry(new LoneMember());
        Copy killed = new Copy();
        witness.answer(new TermRegistry.Inquiry("pairs/0", 0, killed.serve(7, TermRecord.NONE)));
        clock.advance(Duration.ofSeconds(1));
        Copy anew = new Copy();
        witness.answer(new TermRegistry.Inquiry("pairs/0", 0, anew.serve(1, TermRecord.NONE)));

        for (long term = 8; term < 10; term++) {
            List<TermRecord> known = witness.answer(new TermRegistry.Inquiry("pairs/0", term, TermRecord.NONE))
                    .known();
            anew.run(new TermCommand.Claim(anew.sheet, term, MEMBERS, known, false));
            anew.run(new TermCommand.Open(term));

            assertThat(anew.measure().losses()).isOne();
            TermRecord begun = new TermRecord(anew.shard.position().history(), term, 1, 3);
            witness.answer(new TermRegistry.Inquiry("pairs/0", 0, begun));
        }
    }

    private record LoneMember(
            long lapses, UUID self, int listVersion, long admittedSide, int size, boolean isMerging, String mapFault)
            implements Membership {
        LoneMember() {
            this(0, new UUID(0, 0), 1, MEMBERS, 3, false, null);
        }
    }
}
