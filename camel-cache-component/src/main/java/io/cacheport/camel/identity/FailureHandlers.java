package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.sheet.Sheet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.EndpointAware;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.spi.RouteIdAware;
import org.apache.camel.support.CamelContextHelper;
import org.jspecify.annotations.Nullable;

/** What the routes of a context show of their failure handlers, before any message has come. See {@link Undo}. */
public final class FailureHandlers {
    private record Writer(String cache, boolean saysUndo, boolean mustSayUndo) {}

    /** A step that sends to a fixed endpoint. */
    record Send(Processor step, String route, Endpoint endpoint, boolean isInHandler) {}

    @GuardedBy("this")
    private final Map<Endpoint, Writer> writers = new WeakHashMap<>();

    /** The steps that have started and write to a cache, by their route. */
    @GuardedBy("this")
    private final Map<String, Set<Send>> started = new HashMap<>();

    private volatile boolean hasAny;

    FailureHandlers() {}

    /** Whether any step could be an undo. Until one could, messages keep no note of their writes. */
    boolean hasAny() {
        return hasAny;
    }

    /** Takes note of a step that is being built, and returns whether it is in a failure handler. */
    boolean add(CamelContext context, NamedNode step) {
        boolean isInHandler = false;
        for (NamedNode above = step.getParent(); above != null && !isInHandler; above = above.getParent()) {
            isInHandler = switch (above.getShortName()) {
                case "onException", "doCatch" -> true;
                case "onCompletion" ->
                    Definitions.option(above, "OnFailureOnly") instanceof String text
                            && Boolean.TRUE.equals(CamelContextHelper.parseBoolean(context, text));
                default -> false;
            };
        }
        if (isInHandler || Sagas.isSaga(step)) {
            hasAny = true;
        }
        return isInHandler;
    }

    /** Takes note of an endpoint that may write to a cache, and of its option {@code undo}. */
    public synchronized void addWriter(Endpoint endpoint, Sheet sheet, @Nullable Boolean undo) {
        writers.put(endpoint, new Writer(sheet.name(), undo != null, undo == null && Undo.hasNoDefault(sheet)));
        if (Boolean.TRUE.equals(undo)) {
            hasAny = true; // it may be in the route of a dead letter channel
        }
    }

    /** Returns what a step's own processor sends to, or null if that is not fixed. */
    static @Nullable Send sendOf(Processor step, boolean isInHandler) {
        return step instanceof EndpointAware to && step instanceof RouteIdAware in && in.getRouteId() != null
                ? new Send(step, in.getRouteId(), to.getEndpoint(), isInHandler)
                : null;
    }

    /**
     * Takes note that a step has started.
     *
     * @throws IllegalArgumentException if its route now shows a step that must say whether it is an undo
     */
    synchronized void start(Send send) {
        if (!writers.containsKey(send.endpoint)) {
            return;
        }
        Set<Send> others = started.computeIfAbsent(send.route, unused -> new HashSet<>());
        for (Send other : others) {
            if (send.isInHandler != other.isInHandler) {
                check(send.isInHandler ? send : other, send.isInHandler ? other : send);
            }
        }
        others.add(send);
    }

    @GuardedBy("this")
    private void check(Send inHandler, Send ordinary) {
        Writer handler = writers.get(inHandler.endpoint);
        Writer before = writers.get(ordinary.endpoint);
        if (handler != null && before != null && handler.mustSayUndo && handler.cache.equals(before.cache)) {
            started.remove(inHandler.route); // Camel does not stop the steps of a route that has failed to start
            throw new IllegalArgumentException("Route " + inHandler.route + ": " + Undo.question(handler.cache)
                    + ". If it only reads, send to the lookup port");
        }
    }

    /**
     * Checks that no route that has started would have a step that must say whether it is an undo, if its cache had a sheet.
     *
     * @throws IllegalArgumentException if one would
     */
    public synchronized void check(Sheet sheet) {
        for (Set<Send> ofRoute : Undo.hasNoDefault(sheet) ? started.values() : List.<Set<Send>>of()) {
            Send silent = null;
            boolean hasOrdinary = false;
            for (Send send : ofRoute) {
                Writer writer = writers.get(send.endpoint);
                if (writer != null && writer.cache.equals(sheet.name())) {
                    hasOrdinary |= !send.isInHandler;
                    silent = send.isInHandler && !writer.saysUndo ? send : silent;
                }
            }
            if (silent != null && hasOrdinary) {
                throw new IllegalArgumentException("Route " + silent.route + ": " + Undo.question(sheet.name()));
            }
        }
    }

    synchronized void stop(Send send) {
        Set<Send> sends = started.get(send.route);
        if (sends != null && sends.remove(send) && sends.isEmpty()) {
            started.remove(send.route);
        }
    }
}
