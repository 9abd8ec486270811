package io.cacheport.store.roster;

import io.cacheport.shard.codec.Codec;
import java.util.List;
import java.util.stream.Stream;

/** What a member knows: the latest roster that was agreed, and later ones that may have been agreed without its knowing. */
public final class Rosters {
    /** {@link RosterFile} stores this form. */
    static final Codec<Rosters> CODEC = Codec.of(
            (out, known) -> Roster.CODEC.list().write(out, known.all),
            in -> new Rosters(Roster.CODEC.list().read(in)));

    /** The agreed one, and then the proposed ones in their order. */
    private final List<Roster> all;

    private Rosters(List<Roster> all) {
        this.all = all;
    }

    static Rosters agreed(Roster roster) {
        return new Rosters(List.of(roster));
    }

    Roster agreed() {
        return all.get(0);
    }

    Roster latest() {
        return all.get(all.size() - 1);
    }

    List<Roster> all() {
        return all;
    }

    Rosters proposing(Roster next) {
        return and(new Rosters(List.of(agreed(), next)));
    }

    /** Returns all that either knows. */
    Rosters and(Rosters other) {
        Roster agreed = Roster.ORDER.compare(agreed(), other.agreed()) >= 0 ? agreed() : other.agreed();
        Stream<Roster> proposed = Stream.concat(all.stream(), other.all.stream())
                .filter(roster -> roster.version() > agreed.version())
                .distinct()
                .sorted(Roster.ORDER);
        return new Rosters(Stream.concat(Stream.of(agreed), proposed).toList());
    }
}
