package io.cacheport.server.broker;

import io.cacheport.camel.Port;
import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import java.util.Arrays;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.utils.CompositeAddress;
import org.jspecify.annotations.Nullable;

/** What each role may do at each address of the embedded broker. */
final class AddressPermissions {
    private static final String REPLIES_OF = "reply.";
    private static final Pattern OF_A_CACHE = Pattern.compile("cache\\.([^.]+)\\.([a-z]+)");

    /** Management, notifications, mirrors and federation; and wildcards, which would stand for a cache's queues too. */
    private static final Pattern RESERVED = Pattern.compile("activemq\\..*|\\$.*|.*[#*].*", Pattern.DOTALL);

    private final Function<String, @Nullable String> makerOfQueue;

    /** {@code makerOfQueue} gives the name of the user who made a queue, or null if there is no such queue. */
    AddressPermissions(Function<String, @Nullable String> makerOfQueue) {
        this.makerOfQueue = makerOfQueue;
    }

    /** The target is an address, or {@code ADDRESS::QUEUE} where the action is on a queue. */
    boolean allow(User user, CheckType action, String target) {
        String address = CompositeAddress.extractAddressName(target);
        return !misleads(CompositeAddress.extractQueueName(target), address) && atAddress(user, action, address);
    }

    private boolean atAddress(User user, CheckType action, String address) {
        if (RESERVED.matcher(address).matches() || isManagement(action) || !user.hasAnywhere(Role.READ)) {
            return false;
        }
        boolean writes = user.role().includes(Role.WRITE);
        if (address.startsWith("cache.")) {
            return atPort(user, action, address);
        }
        if (address.equals(Queues.DEAD_LETTERS)) {
            return user.hasEverywhere(Role.WRITE) && takes(action); // it has the messages of every cache
        }
        if (isPrivate(address)) {
            // Whoever answers a request must be able to send here.
            return action == CheckType.SEND ? writes : owns(user, address) || claims(action, address);
        }
        return writes;
    }

    /** Whether a user may ask if a queue or an address exists, and how many messages it has. */
    static boolean allowQuery(User user, String target) {
        return Arrays.stream(target.split(CompositeAddress.SEPARATOR, -1))
                .map(OF_A_CACHE::matcher)
                .allMatch(name -> !name.matches() || user.sees(name.group(1)));
    }

    /** A reply is sent with the server's rights, so a sender may ask for it only where they have rights themselves. */
    boolean allowReplyTo(User user, String address) {
        return Arrays.stream(address.split(CompositeAddress.SEPARATOR, -1))
                .allMatch(part -> owns(user, part) || allow(user, CheckType.SEND, part));
    }

    /**
     * Rights go by address, but consumers find a queue by its name. So a user must not make, on their own address, a
     * queue with a name that others will read from.
     */
    private static boolean misleads(String queue, String address) {
        return !queue.equals(address)
                && (queue.startsWith("cache.")
                        || queue.startsWith(REPLIES_OF)
                        || (isPrivate(address) && !isTemporary(queue)));
    }

    private static boolean atPort(User user, CheckType action, String address) {
        Matcher name = OF_A_CACHE.matcher(address);
        String word = name.matches() ? name.group(2) : "";
        Port port = Arrays.stream(Port.values())
                .filter(each -> each.toString().equals(word))
                .findAny()
                .orElse(null);
        if (port == null) {
            return false;
        }
        Role role = user.roleFor(name.group(1));
        if (!port.givesOut()) {
            return action == CheckType.SEND && role.includes(Role.toSendTo(port));
        }
        return role.includes(Role.WRITE)
                && (takes(action)
                        || (port == Port.OUTPUT && action == CheckType.SEND)
                        || (port == Port.EVICTED && subscribes(action)));
    }

    private static boolean isPrivate(String address) {
        return address.startsWith(REPLIES_OF) || isTemporary(address);
    }

    /** Core and AMQP clients alike name a temporary queue by a UUID. */
    private static boolean isTemporary(String name) {
        return Uuids.isUuid(name);
    }

    private boolean owns(User user, String address) {
        return address.equals(REPLIES_OF + user.name())
                || (isTemporary(address) && user.name().equals(makerOfQueue.apply(address)));
    }

    private boolean claims(CheckType action, String address) {
        return (action == CheckType.CREATE_ADDRESS || action == CheckType.CREATE_NON_DURABLE_QUEUE)
                && isTemporary(address)
                && makerOfQueue.apply(address) == null;
    }

    private static boolean takes(CheckType action) {
        return action == CheckType.CONSUME || action == CheckType.BROWSE;
    }

    private static boolean subscribes(CheckType action) {
        return switch (action) {
            case CREATE_DURABLE_QUEUE, CREATE_NON_DURABLE_QUEUE, DELETE_DURABLE_QUEUE, DELETE_NON_DURABLE_QUEUE -> true;
            default -> false;
        };
    }

    private static boolean isManagement(CheckType action) {
        return action == CheckType.MANAGE || action == CheckType.VIEW || action == CheckType.EDIT;
    }
}
