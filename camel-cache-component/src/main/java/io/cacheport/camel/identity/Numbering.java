package io.cacheport.camel.identity;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Order} of a place, counted from each point at which a request id can begin. An id that is set inside a split
 * names that part, so the index of the part, and all numbers outside it, do not count for that id.
 *
 * @param whole counted from the start of the message
 * @param inPart counted from the start of the innermost part of a split, if there is one
 * @param inNamedPart counted from the start of the innermost outer part in which the id was set, if any
 * @param idAtSplit the id that the exchange had when it came to the innermost split
 */
record Numbering(
        Order whole,
        @Nullable Order inPart,
        @Nullable Order inNamedPart,
        @Nullable String idAtSplit) {
    static final Numbering START = new Numbering(Order.ONLY, null, null, null);

    /** Returns this with the number of a round, or of a step's later entry. */
    Numbering then(long level, int number, boolean isRound) {
        return new Numbering(
                whole.then(level, number, isRound),
                inPart == null ? null : inPart.then(level, number, isRound),
                inNamedPart == null ? null : inNamedPart.then(level, number, isRound),
                idAtSplit);
    }

    /** Returns that of a part of a split, which an exchange with this id has come to. */
    Numbering part(long level, int index, @Nullable String id) {
        Order named = within(id);
        return new Numbering(
                whole.then(level, index, true), Order.ONLY, named == null ? null : named.then(level, index, true), id);
    }

    /** Returns the order within the part that an id names, or null if it is the id of the whole message. */
    @Nullable
    Order within(@Nullable String id) {
        return inPart != null && !Objects.equals(id, idAtSplit) ? inPart : inNamedPart;
    }
}
