package io.cacheport.server.jms;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.jspecify.annotations.Nullable;

/** What came of a request. */
sealed interface Verdict {

    /** Returns the body of the reply. */
    @Nullable
    Object reply();

    /** Returns the reply's content type, if it has one to declare. */
    @Nullable
    String contentType();

    /** The cache did what was asked. */
    record Answered(@Nullable Object reply, @Nullable String contentType) implements Verdict {}

    /** The message is at fault, and goes to the error queue. */
    record Rejected(@Nullable Object reply, @Nullable String contentType, String code, String reason)
            implements Verdict {}

    /** A route or a loader has failed. */
    record Failed(String reason) implements Verdict {
        @Override
        public String reply() {
            return JsonNodeFactory.instance.objectNode().put("error", reason).toString();
        }

        @Override
        public String contentType() {
            return "application/json";
        }
    }
}
