package io.cacheport.shard;

/** A command needs what a {@link PreparedPart} holds. Nothing changed. */
final class KeysHeld extends RuntimeException {
    final transient Response.Held response;

    KeysHeld(Response.Held response) {
        super(null, null, false, false);
        this.response = response;
    }
}
