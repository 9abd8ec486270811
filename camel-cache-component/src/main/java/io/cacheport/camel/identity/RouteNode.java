package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.NamedRoute;
import org.apache.camel.support.EndpointHelper;
import org.jspecify.annotations.Nullable;

/**
 * A step of a route, as far as it matters to a {@link Place}.
 *
 * @param name the same in every JVM that has the route, and still after steps of other kinds were added to it
 * @param tries the names of the {@code doTry} blocks that it is directly in, outermost first. Camel lets nobody wrap those,
 *     so the steps inside stand in for them, and count as being directly in whatever holds the outermost
 * @param guard what it does to failures inside it, if anything
 * @param split the split that it is directly in, if any
 * @param aggregator the aggregator that it is directly in, if any
 * @param gathersParts whether it runs copies of an exchange, and goes on with what they give
 * @param isLoop whether it runs its steps in rounds
 * @param enqueues whether it sends to a queue in memory, which takes the exchange's completions over
 * @param tapsHere whether it is a wire tap whose copy goes to a route of this context, or to a cache
 * @param isOnCompletion whether it is directly in a completion handler, which runs after an exchange has ended
 * @param isAtTop whether it is directly in its route
 * @param isPlain whether it is at the top, and neither copies an exchange nor holds other steps, so that it needs no
 *     place until there is an id
 * @param sendsToCache whether it does nothing but call a cache, which has a place of its own
 */
record RouteNode(
        long name,
        List<Long> tries,
        Place.@Nullable Guard guard,
        @Nullable NamedNode split,
        @Nullable NamedNode aggregator,
        boolean gathersParts,
        boolean isLoop,
        boolean enqueues,
        boolean tapsHere,
        boolean isOnCompletion,
        boolean isAtTop,
        boolean isPlain,
        boolean sendsToCache) {

    private static final Set<String> SENDING = Set.of("to", "toD", "wireTap");
    private static final Set<String> QUEUES = Set.of("disruptor", "seda");
    private static final Set<String> ENDPOINTS_HERE = Set.of("cache", "direct", "disruptor", "seda");
    private static final Set<String> TRY_PARTS = Set.of("doTry", "doCatch", "doFinally");
    private static final Set<String> GATHERING = Set.of("multicast", "recipientList", "split");
    private static final Set<String> PLAIN = Set.of(
            "bean",
            "convertBodyTo",
            "log",
            "marshal",
            "process",
            "removeHeader",
            "removeHeaders",
            "setBody",
            "setHeader",
            "setHeaders",
            "setProperty",
            "setVariable",
            "transform",
            "unmarshal");

    /** Names steps as Camel builds them. Its own ids won't do: they count across all routes, in the order of loading. */
    static final class Names {
        @GuardedBy("this")
        private final Map<NamedNode, Long> names = new WeakHashMap<>();

        /** How many steps of each kind each route has so far. */
        @GuardedBy("this")
        private final Map<NamedNode, Map<String, Integer>> counts = new WeakHashMap<>();

        @GuardedBy("this")
        private final TwinRoutes twins = new TwinRoutes();

        synchronized RouteNode of(CamelContext context, NamedNode node) {
            List<Long> tries = new ArrayList<>();
            NamedNode holder = node.getParent();
            for (; holder != null && TRY_PARTS.contains(holder.getShortName()); holder = holder.getParent()) {
                if (holder.getShortName().equals("doTry")) {
                    tries.add(0, name(context, holder));
                }
            }
            String holderType = holder == null ? "" : holder.getShortName();
            NamedNode split = holderType.equals("split") ? holder : null;
            NamedNode aggregator = holderType.equals("aggregate") ? holder : null;
            String scheme = schemeOf(context, node);
            boolean isTap = node.getShortName().equals("wireTap");
            boolean enqueues = !isTap && QUEUES.contains(scheme);
            // Such a copy runs apart from the step, so no doTry around that would catch the copy's failure.
            Place.Guard guard = isTap || enqueues
                    ? Place.Guard.ERROR_HANDLER
                    : holderType.equals("onException") && tries.isEmpty() ? Place.Guard.HANDLING : null;
            boolean sendsToCache = uri(node).startsWith("cache:");
            boolean isAtTop = holder instanceof NamedRoute;
            boolean isPlain = (sendsToCache || PLAIN.contains(node.getShortName())) && isAtTop && tries.isEmpty();
            return new RouteNode(
                    name(context, node),
                    List.copyOf(tries),
                    guard,
                    split,
                    aggregator,
                    GATHERING.contains(node.getShortName()),
                    node.getShortName().equals("loop"),
                    enqueues,
                    isTap && ENDPOINTS_HERE.contains(scheme) && copies(node),
                    holderType.equals("onCompletion"),
                    isAtTop,
                    isPlain,
                    sendsToCache);
        }

        /** Without a copy, a tap sends a new exchange, which knows nothing of the delivery. */
        private static boolean copies(NamedNode tap) {
            return !"false".equals(Definitions.option(tap, "Copy"));
        }

        private synchronized long name(CamelContext context, NamedNode node) {
            Long name = names.get(node);
            if (name == null) {
                NamedNode top = Definitions.outermost(node);
                String kind = node.getShortName() + " " + uri(node);
                int count =
                        counts.computeIfAbsent(top, unused -> new HashMap<>()).merge(kind, 1, Integer::sum);
                String words = nameOfRoute(top) + " " + kind + " " + count;
                name = StableHash.of(
                        top instanceof NamedRoute route && !hasId(route)
                                ? twins.distinguish(context, route, words)
                                : words);
                names.put(node, name);
            }
            return name;
        }
    }

    private static String nameOfRoute(NamedNode top) {
        if (!(top instanceof NamedRoute route)) {
            return top.getShortName();
        }
        return hasId(route)
                ? route.getRouteId()
                : String.valueOf(route.getEndpointUrl()).replaceFirst("\\?.*", "");
    }

    private static boolean hasId(NamedRoute route) {
        return route.getRouteId() != null && !route.getRouteId().matches("route\\d+");
    }

    /** Returns the endpoint of a {@code to}, without its options. */
    private static String uri(NamedNode node) {
        return node.getShortName().equals("to")
                ? node.getLabel().replaceFirst("^to\\[", "").replaceFirst("[?\\]].*", "")
                : "";
    }

    /** Returns the scheme of the endpoint that a step sends to, or an empty text if its definition shows none. */
    private static String schemeOf(CamelContext context, NamedNode node) {
        if (!SENDING.contains(node.getShortName())) {
            return "";
        }
        String uri = node.getLabel().replaceFirst("^\\w+\\[", "");
        // The label hides passwords, which may break a placeholder.
        if (uri.startsWith("{{") && Definitions.option(node, "Uri") instanceof String written) {
            uri = EndpointHelper.resolveEndpointUriPropertyPlaceholders(context, written);
        }
        return uri == null ? "" : uri.substring(0, Math.max(0, uri.indexOf(':')));
    }
}
