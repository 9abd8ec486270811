package io.cacheport.table.reply;

/**
 * A reply would exceed the {@link ReplyRoom#bytes} that its caller holds, but not the most that the caller could get.
 * Nothing changed.
 */
public final class MoreRoomNeeded extends RuntimeException {
    private final ReplySize size;

    /** Says how large the reply would be. */
    public MoreRoomNeeded(ReplySize size) {
        super(null, null, false, false);
        this.size = size;
    }

    /** Returns how large the reply would be. */
    public ReplySize size() {
        return size;
    }
}
