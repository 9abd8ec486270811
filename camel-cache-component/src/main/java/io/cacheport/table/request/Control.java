package io.cacheport.table.request;

import io.cacheport.value.Words;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The members of an entry that are not fields. A control's {@code toString} is its name, such as {@code $all}. */
public enum Control {
    /** Matches every entry. */
    ALL,
    /** Lets a delete take every match. */
    MATCH,
    /** Names the stored data fields to drop. */
    UNSET,
    /** Makes an entry on the {@code put} port a delete. */
    DELETE,
    /** Looks up by indexed data fields. */
    WHERE,
    /** Says what the stored entry must be like. */
    IF,
    /** Gives the entry its own time to live. */
    TTL;

    private static final Map<String, Control> BY_NAME =
            Stream.of(values()).collect(Collectors.toMap(Control::toString, control -> control));

    /** Returns the control with a name, whatever its letter case and surrounding spaces. */
    public static @Nullable Control named(String name) {
        return name.indexOf('$') < 0 ? null : BY_NAME.get(Words.fold(name));
    }

    /** Whether the control's value is true or false. */
    public boolean isFlag() {
        return this == ALL || this == MATCH || this == DELETE;
    }

    @Override
    public String toString() {
        return "$" + Words.of(this);
    }
}
