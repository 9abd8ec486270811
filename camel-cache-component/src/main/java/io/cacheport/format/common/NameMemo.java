package io.cacheport.format.common;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what the names of a message's records mean, by their place in the record. Most records have the names of the one
 * before, and a name that matches nothing is slow to look up, as it must be folded first.
 */
public final class NameMemo<T> {
    private static final int MOST_PLACES = 1024;

    private record Known<T>(String name, @Nullable T meaning) {}

    private final Function<String, @Nullable T> lookUp;

    @SuppressWarnings("unchecked")
    private @Nullable Known<T>[] known = (Known<T>[]) new Known<?>[0];

    /** Takes a function whose answer for a name never changes. */
    public NameMemo(Function<String, @Nullable T> lookUp) {
        this.lookUp = lookUp;
    }

    /** Returns the meaning of the name that a record has at a place, counted from 0. */
    public @Nullable T at(int place, String name) {
        Known<T> before = place < known.length ? known[place] : null;
        if (before != null && before.name.equals(name)) {
            return before.meaning;
        }
        T meaning = lookUp.apply(name);
        if (place < MOST_PLACES) {
            known = place < known.length ? known : Arrays.copyOf(known, 2 * place + 8);
            known[place] = new Known<>(name, meaning);
        }
        return meaning;
    }
}
