package io.cacheport.server.broker;

import io.cacheport.camel.Port;
import io.cacheport.sheet.Sheet;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;

/** The names and settings of a cache's destinations. */
public final class Queues {
    /** Takes the requests that keep failing through no fault that the cache could name. */
    public static final String DEAD_LETTERS = "DLQ";

    /** The ports that have a request queue, for one kind of cache or the other. */
    public static final List<Port> REQUEST_PORTS = Arrays.stream(Sheet.Kind.values())
            .flatMap(kind -> Port.takingMessages(kind).stream())
            .distinct()
            .sorted()
            .toList();

    private static final Pattern REQUEST_QUEUE = Pattern.compile(
            REQUEST_PORTS.stream().map(Port::toString).collect(Collectors.joining("|", "cache\\.[^.]+\\.(", ")")));

    private Queues() {}

    /** Returns the name of a port's queue or topic. */
    public static String of(String cache, Port port) {
        return "cache." + cache + "." + port;
    }

    /** Whether a name is that of a request queue, of a cache that this server has or of any other. */
    static boolean takesRequests(String name) {
        return REQUEST_QUEUE.matcher(name).matches();
    }

    /** Returns the ports of a cache that have a queue. */
    public static List<Port> ports(Sheet sheet) {
        return Stream.concat(Port.takingMessages(sheet.kind()).stream(), Stream.of(Port.OUTPUT, Port.ERROR))
                .toList();
    }

    /** Returns every queue of a cache. */
    public static List<QueueConfiguration> all(Sheet sheet) {
        return ports(sheet).stream()
                .map(port ->
                        REQUEST_PORTS.contains(port) ? requests(of(sheet.name(), port)) : plain(of(sheet.name(), port)))
                .toList();
    }

    /** The broker gives an exclusive queue to one consumer at a time, which keeps its order across servers. */
    public static QueueConfiguration requests(String name) {
        return plain(name).setExclusive(true);
    }

    public static QueueConfiguration plain(String name) {
        return QueueConfiguration.of(name)
                .setRoutingType(RoutingType.ANYCAST)
                .setDurable(true)
                .setAutoCreateAddress(true);
    }
}
