package io.cacheport.shard.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.shard.CallId;
import io.cacheport.shard.RequestId;
import io.cacheport.table.Condition;
import io.cacheport.table.Entry;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Databases keep fingerprints. The values are those of release 0.2.0, and must never change. */
class FingerprintTest {
    private static final Entry KEY = Entry.of("é😀");
    private static final Entry ENTRY = Entry.of("é😀", null, "x".repeat(200));

    private static String of(Step... steps) {
        return Long.toHexString(Fingerprint.of(List.of(steps)));
    }

    @Test
    void everyStepThatASenderCanAskForKeepsItsFingerprint() {
        WriteOptions condition = new WriteOptions(new Condition(true, Entry.of(null, "7"), List.of(2, 3)), 0);

        assertThat(List.of(
                        of(),
                        of(new Step.Write(0, ENTRY, List.of(), WriteOptions.NONE)),
                        of(new Step.Write(1, ENTRY, List.of(1, 3), new WriteOptions(null, 60_000))),
                        of(new Step.Write(0, ENTRY, List.of(), condition)),
                        of(new Step.Delete(2, KEY, List.of("größe"), condition)),
                        of(
                                new Step.Find(0, KEY, List.of("a", "b")),
                                new Step.Delete(1, KEY, List.of(), WriteOptions.NONE)),
                        of(new Step.Where(3, ENTRY, true)),
                        of(new Step.Like(4, "é%", true)),
                        of(new Step.Swap(0, KEY, null)),
                        of(new Step.Swap(5, KEY, ENTRY, 9))))
                .containsExactly(
                        "eefe1be7bbc80637",
                        "32036cda826b7937",
                        "178ee7445e7f1684",
                        "ab02fbdfb5bd9632",
                        "2a73022b8a9395ae",
                        "90461d3c26435dd9",
                        "2c55049101c5c824",
                        "64f9001f321e4416",
                        "d9cf11bda55df396",
                        "e96c7f93b177a316");
    }

    @Test
    void theEntriesOfAReplaceKeepTheirFingerprint() {
        Fingerprint fingerprint = new Fingerprint("replace");
        fingerprint.add(ENTRY);
        fingerprint.add(KEY);

        assertThat(Long.toHexString(fingerprint.finish())).isEqualTo("46e896135a616271");
    }

    @Test
    void aRequestIdKeepsItsHashes() {
        CallId own = CallId.of(new RequestId("é", null), 7);
        CallId part = CallId.of(new RequestId("place id", "orders", "message", true, true), -7);

        assertThat(Stream.of(own, part, part.forTheRest())
                        .map(id -> "%s|%s|%08x%08x|%d|%s"
                                .formatted(
                                        id.source(),
                                        id.id(),
                                        id.fingerprints().request(),
                                        id.fingerprints().delivery(),
                                        id.message().hash(),
                                        id.message().isSplit())))
                .containsExactly(
                        "|66ddcd97-cfde-3bb2-b6fb-8a999b4bc76f|fa53e0a8f1bbcdcb|1302717367|false",
                        "queue orders|84c1d4db-991d-3c84-8161-270f0ee7e1d4|044117827c9a63b3|1045246425|true",
                        "queue orders|33285601-be82-3df9-9db1-1ff855497a0e|044117827c9a63b3|1045246425|true");
    }

    /** A member that is left out would let another request pass for a repeat. See the note in {@link Fingerprint}. */
    @Test
    void aNewKindOfStepOrMemberIsNotOverlooked() {
        assertThat(Stream.concat(
                                Stream.of(Step.class.getPermittedSubclasses()),
                                Stream.of(WriteOptions.class, Condition.class))
                        .map(type -> Stream.of(type.getRecordComponents())
                                .map(RecordComponent::getName)
                                .toList()
                                .toString()))
                .containsExactlyInAnyOrder(
                        "[index, entry, unset, options]",
                        "[index, entry, ignored]",
                        "[index, entry, ignored, options]",
                        "[index, entry, deletes]",
                        "[index, pattern, deletes]",
                        "[index, entry, expected, deadline]",
                        "[condition, life]",
                        "[present, values, lacking]",
                        // A loader makes these, so they have no fingerprint.
                        "[write, base]",
                        "[delete, base]",
                        "[index, entry, token]",
                        "[index, entry, exists, life, token]");
    }
}
