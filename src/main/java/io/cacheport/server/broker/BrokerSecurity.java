package io.cacheport.server.broker;

import io.cacheport.server.access.User;
import io.cacheport.server.access.Users;
import io.cacheport.value.Words;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import javax.security.auth.Subject;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.Interceptor;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.protocol.core.Channel;
import org.apache.activemq.artemis.core.protocol.core.CoreRemotingConnection;
import org.apache.activemq.artemis.core.protocol.core.Packet;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.ActiveMQExceptionMessage;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionBindingQueryMessage;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionQueueQueryMessage;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager5;
import org.apache.activemq.artemis.spi.core.security.jaas.UserPrincipal;
import org.jspecify.annotations.Nullable;

/** Holds the embedded broker's clients to their logins and their {@link AddressPermissions}. */
final class BrokerSecurity implements ActiveMQSecurityManager5 {
    /** The server's own login. No user can have a name with a colon in it. */
    static final String SERVER = "cacheport:server";

    private final String serverPassword = UUID.randomUUID().toString();
    private final Users users;
    private final ActiveMQServer broker;
    private final AddressPermissions permissions = new AddressPermissions(this::makerOfQueue);

    private BrokerSecurity(Users users, ActiveMQServer broker) {
        this.users = users;
        this.broker = broker;
    }

    /** Artemis lets its cluster user do anything. The server becomes that user, which also shuts out the default one. */
    static BrokerSecurity install(Users users, ActiveMQServer broker) {
        BrokerSecurity security = new BrokerSecurity(users, broker);
        broker.getConfiguration()
                .setSecurityEnabled(true)
                .setClusterUser(SERVER)
                .setClusterPassword(security.serverPassword)
                .registerBrokerPlugin(security.new ReplyToCheck());
        broker.getConfiguration().registerBrokerPlugin(new SenderNames());
        broker.setSecurityManager(security);
        broker.getServiceRegistry().addIncomingInterceptor(new QueryCheck());
        return security;
    }

    BrokerClient asServer(BrokerClient client) {
        return client.as(SERVER, serverPassword);
    }

    @Override
    public @Nullable Subject authenticate(
            @Nullable String name, @Nullable String password, RemotingConnection connection, String domain) {
        User user = name == null || password == null ? null : users.logIn(name, password);
        return user == null ? null : new Subject(true, Set.of(new UserPrincipal(user.name())), Set.of(user), Set.of());
    }

    @Override
    public boolean authorize(@Nullable Subject subject, Set<Role> unused, CheckType action, String address) {
        User user = userOf(subject);
        return user != null && permissions.allow(user, action, address);
    }

    private @Nullable String makerOfQueue(String name) {
        Queue queue = broker.locateQueue(SimpleString.of(name));
        return queue == null ? null : Objects.toString(queue.getUser(), SERVER);
    }

    private static @Nullable User userOf(@Nullable Subject subject) {
        return subject == null
                ? null
                : subject.getPublicCredentials(User.class).stream().findAny().orElse(null);
    }

    /** Artemis asks a manager of this version through {@link #authenticate}, never here. */
    @Override
    public boolean validateUser(String name, String password) {
        return false;
    }

    /** Artemis asks a manager of this version through {@link #authorize}, never here. */
    @Override
    public boolean validateUserAndRole(String name, String password, Set<Role> roles, CheckType action) {
        return false;
    }

    /** Refuses a Core client's questions about a hidden cache's queues, which Artemis would answer for any login. */
    private static final class QueryCheck implements Interceptor {
        @Override
        public boolean intercept(Packet packet, RemotingConnection connection) {
            SimpleString target = packet instanceof SessionQueueQueryMessage query
                    ? query.getQueueName()
                    : packet instanceof SessionBindingQueryMessage query ? query.getAddress() : null;
            User user = target == null ? null : userOf(connection.getSubject());
            if (user == null || AddressPermissions.allowQuery(user, String.valueOf(target))) {
                return true;
            }
            Channel channel = ((CoreRemotingConnection) connection).getChannel(packet.getChannelID(), -1);
            channel.confirm(packet);
            channel.send(new ActiveMQExceptionMessage(
                    new ActiveMQSecurityException(user.name() + " has no role for " + target)));
            return false;
        }
    }

    /** Checks where a message wants its reply, which Artemis never asks a security manager. */
    private final class ReplyToCheck implements ActiveMQServerMessagePlugin {
        @Override
        public void beforeSend(
                ServerSession session, Transaction tx, Message message, boolean direct, boolean noAutoCreate)
                throws ActiveMQException {
            if (!SERVER.equals(session.getUsername())) {
                // AMQP has both: a property of this name becomes the JMSReplyTo when the message is read over Core.
                checkReplyTo(session, message.getReplyTo());
                checkReplyTo(session, message.getObjectProperty(ReplyTo.PROPERTY));
            }
        }

        private void checkReplyTo(ServerSession session, @Nullable Object replyTo) throws ActiveMQSecurityException {
            if (replyTo == null) {
                return;
            }
            String address = ReplyTo.parse(replyTo.toString()).address();
            User user = userOf(broker.getSecurityStore().getSessionSubject(session));
            if (user == null || !permissions.allowReplyTo(user, address)) {
                throw new ActiveMQSecurityException("JMSReplyTo is " + Words.quote(address)
                        + ", where this user may not send; name a temporary queue, or reply." + session.getUsername());
            }
        }
    }
}
