package io.cacheport.simulation;

import com.google.errorprone.annotations.FormatMethod;
import io.cacheport.sheet.Sheet;
import java.util.Locale;

/** One promise of the product, with any work that it takes to test it. Each method fails by throwing. */
interface Check {
    /** Is told that a server has opened a table. It runs on that server, and may wait. */
    default void onOpen(Server server, Sheet sheet) {}

    /** Is told that a server has opened all its tables. It runs on that server, and need not return. */
    default void onStart(Server server) {}

    /** Starts its work, on a cluster that is well. */
    default void start() {}

    /** Is told that a rush of work comes to one server's table. */
    default void onRush(Server server, Sheet sheet) {}

    /** Checks what must always hold. It runs after every event, so it should be cheap. */
    default void afterEvent() {}

    /** Waits, once every fault has ended, for the proof that work goes on. Checks do so in the order of their list. */
    default void afterHealing() {}

    @FormatMethod
    static void that(boolean holds, String format, Object... values) {
        if (!holds) {
            throw new AssertionError(String.format(Locale.ROOT, format, values));
        }
    }
}
