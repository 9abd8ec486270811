package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.store.StoreException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a server or a component meets the others. The constructor throws {@link StoreException} for options that can't work.
 */
public final class JoinOptions {
    private static final Logger LOG = LoggerFactory.getLogger(JoinOptions.class);
    private static final String DATABASE = "database";
    private static final int DEFAULT_PORT = 5701;

    /** What the options are called where the user has given them. */
    public record Names(String join, String host, String port) {}

    private final boolean isByDatabase;
    private final List<URI> peers;
    private final Names names;
    private final InetSocketAddress address;
    private @Nullable String ownEntry;

    /**
     * Checks the options, and works out where to listen.
     *
     * @param join {@code database} alone, or every server's address
     * @param fallback where to listen if neither {@code host} nor a list in {@code join} says
     */
    public JoinOptions(
            List<String> join, @Nullable String host, @Nullable Integer port, InetAddress fallback, Names names) {
        this.names = names;
        List<String> given = join.stream().map(String::strip).distinct().toList();
        this.isByDatabase = given.contains(DATABASE);
        if (isByDatabase && given.size() > 1) {
            throw wrong(names.join + " has both database and addresses; give one or the other");
        }
        this.peers = isByDatabase
                ? List.of()
                : given.stream().map(this::peer).distinct().toList();
        int ownPort = requireNonNullElse(port, isByDatabase ? 0 : DEFAULT_PORT);
        if (ownPort < 0 || ownPort > 65535) {
            throw wrong(names.port + " must be from 0 to 65535, but is " + ownPort);
        }
        InetAddress chosen = host == null ? null : ownAddress(host);
        this.address = new InetSocketAddress(
                isByDatabase
                        ? requireNonNullElse(chosen, InetAddress.getLoopbackAddress())
                        : amongPeers(chosen, ownPort, fallback),
                ownPort);
    }

    private static StoreException wrong(String message) {
        return new StoreException(StoreException.Kind.MISCONFIGURED, message);
    }

    private URI peer(String entry) {
        try {
            URI uri = URI.create("//" + entry).parseServerAuthority();
            if (uri.getHost() != null && uri.getPath().isEmpty() && uri.getPort() <= 65535) {
                return uri.getPort() < 0 ? URI.create(uri + ":" + DEFAULT_PORT) : uri;
            }
        } catch (IllegalArgumentException | URISyntaxException e) {
            LOG.debug("No address", e);
        }
        throw wrong(names.join + " has " + Words.quote(entry) + ", which is no HOST:PORT");
    }

    private InetAddress ownAddress(String host) {
        try {
            InetAddress found = InetAddress.getByName(host.strip());
            if (!host.isBlank() && !found.isAnyLocalAddress() && isOwn(found)) {
                return found;
            }
        } catch (IOException e) {
            LOG.debug("No address", e);
        }
        throw wrong(
                names.host + " is " + Words.quote(host)
                        + ", which is not one address of this machine; give the address at which the other servers reach this one");
    }

    private static boolean isOwn(InetAddress address) throws SocketException {
        return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    }

    /** Members have no authentication, so one listens only on its own address in the list, even where HTTP listens on all. */
    private InetAddress amongPeers(@Nullable InetAddress chosen, int port, InetAddress fallback) {
        List<InetAddress> own = new ArrayList<>();
        List<URI> entries = new ArrayList<>();
        boolean otherHosts = false;
        for (URI peer : peers) {
            try {
                InetAddress found = InetAddress.getByName(peer.getHost());
                if (!isOwn(found)) {
                    otherHosts = true;
                } else if (peer.getPort() == port) {
                    own.add(found);
                    entries.add(peer);
                }
            } catch (UnknownHostException | SocketException e) {
                LOG.warn("{} has {}, which has no address yet", names.join, peer.getHost());
            }
        }
        InetAddress listensOn =
                requireNonNullElse(chosen, own.isEmpty() || own.contains(fallback) ? fallback : own.get(0));
        if (otherHosts && listensOn.isLoopbackAddress()) {
            throw wrong(
                    names.join + " names other hosts, which can't reach this server on " + listensOn.getHostAddress()
                            + "; list it there by its address on their network, with port " + port);
        }
        if (own.contains(listensOn)) {
            ownEntry = entries.get(own.indexOf(listensOn)).getAuthority();
        }
        return listensOn;
    }

    /** Whether the database decides who serves, rather than a majority. */
    public boolean isByDatabase() {
        return isByDatabase;
    }

    /** Returns where to listen. A port of 0 is any that is free. */
    public InetSocketAddress address() {
        return address;
    }

    Names names() {
        return names;
    }

    List<String> peers() {
        return peers.stream().map(URI::getAuthority).toList();
    }

    /** Returns this server's entry in the list, if it has one. A host's name outlasts its address. */
    @Nullable
    String ownEntry() {
        return ownEntry;
    }
}
