package io.cacheport.server.access;

import io.cacheport.camel.Port;
import io.cacheport.value.Words;
import java.util.Arrays;

/** What a user may do. Each role includes those before it. Its {@code toString} is the word that users type. */
public enum Role {
    /** Does nothing, and does not see the cache. */
    NONE,
    /** Looks at caches, and sends to {@code lookup} and {@code read}. */
    READ,
    /** Also sends to every other port but {@code clear}, and sees other senders' replies and errors. */
    WRITE,
    /** Also clears. */
    ADMIN;

    /**
     * Returns the role that a word names.
     *
     * @throws AccessException if it names none
     */
    public static Role of(String word) {
        return Arrays.stream(values())
                .filter(role -> role.toString().equals(Words.fold(word)))
                .findAny()
                .orElseThrow(
                        () -> new AccessException(Words.quote(word) + " is no role; use none, read, write or admin"));
    }

    /** Returns the least role that may send to a port. */
    public static Role toSendTo(Port port) {
        return switch (port) {
            case LOOKUP, READ -> READ;
            case CLEAR -> ADMIN;
            default -> WRITE;
        };
    }

    /** Whether this role may do all that another may. */
    public boolean includes(Role other) {
        return compareTo(other) >= 0;
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
