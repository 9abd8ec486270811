package io.cacheport.camel.identity;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedRoute;

/**
 * Tells apart the steps of routes that have no ids and read one Kafka topic. Such routes have one name, and in different groups
 * each gets every record, so one would take the other's writes for its own repeats.
 *
 * <p>The first to have a step keeps its name, and later ones get a number with it. The group itself is no part of the name: a
 * route that is removed and added again with another group finds its names free, and is a replay.
 */
final class TwinRoutes {
    private static final Pattern GROUP = Pattern.compile("[?&]groupId=([^&]*)");

    /** With no group named, a route's consumer has a group of its own. */
    private record Owner(String routeId, String group) {}

    private final Map<String, Owner> owners = new HashMap<>();

    /** Returns the words that name a step of a route with no id: those given, unless a twin of the route has them. */
    String distinguish(CamelContext context, NamedRoute route, String words) {
        String uri = String.valueOf(route.getEndpointUrl());
        if (!uri.startsWith("kafka") || route.getRouteId() == null) {
            return words;
        }
        Matcher group = GROUP.matcher(uri);
        Owner asker = new Owner(route.getRouteId(), group.find() ? group.group(1) : route.getRouteId());
        for (int twin = 1; ; twin++) {
            String name = twin == 1 ? words : words + " twin " + twin;
            Owner owner = owners.get(name);
            if (owner == null || context.getRouteController().getRouteStatus(owner.routeId) == null) {
                owners.put(name, asker);
                return name;
            }
            if (owner.group.equals(asker.group)) {
                return name;
            }
        }
    }
}
