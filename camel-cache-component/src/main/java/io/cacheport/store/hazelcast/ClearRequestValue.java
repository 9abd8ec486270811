package io.cacheport.store.hazelcast;

import io.cacheport.store.clear.ClearRequest;
import org.jspecify.annotations.Nullable;

/** A cache's last clear request, as a map holds it. */
public final class ClearRequestValue extends Encoded<ClearRequest> {
    ClearRequestValue() {
        this(null);
    }

    public ClearRequestValue(@Nullable ClearRequest request) {
        super(ClearRequest.CODEC, request);
    }
}
