package io.cacheport.camel.identity;

import org.jspecify.annotations.Nullable;

/**
 * What a step is to an {@link Undo}.
 *
 * @param isInHandler whether it is itself part of a failure handler
 * @param opensScope whether a handler inside it takes back only its writes
 * @param undo the option of a call
 */
record UndoRole(
        boolean isInHandler, boolean opensScope, @Nullable Boolean undo) {
    static final UndoRole NONE = new UndoRole(false, false, null);
    static final UndoRole SCOPE = new UndoRole(false, true, null);
    static final UndoRole HANDLER = new UndoRole(true, false, null);
}
