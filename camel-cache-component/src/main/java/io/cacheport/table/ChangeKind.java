package io.cacheport.table;

/** What happened to the entry of a {@link Change}. */
public enum ChangeKind {
    /** A write made it. */
    ADDED(Action.ADDED),
    /** A write stored it again, perhaps as it was. */
    UPDATED(Action.UPDATED),
    /**
     * A write in a commit of stored form 1 changed it, or left it as it was. Either gave a row on {@code changes}, and must
     * give it again in a replay, as later commits say by a row's number how far a route has come.
     */
    UPDATED_IN_FORM_1(Action.UPDATED),
    /** A delete removed it. */
    DELETED(Action.DELETED),
    /** The threshold removed it. */
    EVICTED(Action.EVICTED),
    /** Its time was up. */
    EXPIRED(Action.EXPIRED),
    /** A lookup found it, and the sheet counts that as an access. */
    ACCESSED(Action.FOUND),
    /** Its key has no entry, as a loader or a delete with a version has said. See {@link Tombstones}. */
    ABSENCE_NOTED(Action.MISSED),
    /** A delete by fields matched entries that the table does not hold: expired ones, or one that only a loader has. */
    UNHELD_DELETED(Action.DELETED);

    private final Action action;

    ChangeKind(Action action) {
        this.action = action;
    }

    /** Returns the action of a row that reports such a change. */
    public Action action() {
        return action;
    }

    /** Whether an entry was stored. */
    public boolean isWrite() {
        return action.isWrite();
    }

    /** Whether an entry of the table was stored or deleted, as its sender asked. */
    public boolean isWriteOrDelete() {
        return isWrite() || this == DELETED;
    }
}
