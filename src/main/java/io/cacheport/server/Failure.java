package io.cacheport.server;

import io.cacheport.server.access.AccessException;
import io.cacheport.server.broker.BrokerException;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.StoreException;
import java.util.List;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;

/** A command can't go on. The message is all that the user sees: the place, the value and the mend. */
public final class Failure extends RuntimeException {

    /** Says what is wrong. */
    public Failure(String message) {
        super(message);
    }

    /** Says what is wrong, and keeps the cause for the debug log. */
    public Failure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /**
     * Returns our own words for a failure, however deep a library has wrapped them, or else the message of its root
     * cause. A null pointer is passed over, as its message tells a user nothing; Camel has one for a bean's unknown property.
     */
    public static String explain(Throwable failure) {
        Throwable cause = failure;
        while (!isOurs(cause) && cause.getCause() != null && !(cause.getCause() instanceof NullPointerException)) {
            cause = cause.getCause();
        }
        return ObjectHelper.isEmpty(cause.getMessage()) ? cause.toString() : String.valueOf(cause.getMessage());
    }

    private static boolean isOurs(Throwable cause) {
        return List.of(
                        Failure.class,
                        AccessException.class,
                        BrokerException.class,
                        SheetException.class,
                        StoreException.class)
                .contains(cause.getClass());
    }
}
