package io.cacheport.server.cli;

import io.cacheport.server.Failure;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.jms.JmsRequester;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "send", description = "Sends each file as one message to a running server, and prints the replies.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Send extends MessageCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The cache.")
    private String cache;

    @Option(
            names = "--jms-port",
            paramLabel = "PORT",
            description = "The port of a server on this machine. Default: 61616.")
    private int jmsPort = 61616;

    @Option(names = "--broker", paramLabel = "URL", description = "The broker, such as tcp://host:61616.")
    private @Nullable String url;

    @Option(names = "--user", paramLabel = "NAME", description = "Who to sign in as.")
    private @Nullable String user;

    @Option(
            names = "--password",
            paramLabel = "SECRET",
            description = "The user's password. CACHEPORT_PASSWORD keeps it out of the list of processes.")
    private @Nullable String password;

    @Option(names = "--tls", description = "Speak TLS, to a server whose certificate Java trusts.")
    private boolean tls;

    @Option(
            names = "--cacert",
            paramLabel = "FILE",
            description = "Speak TLS, to a server whose certificate, or its issuer's, is in this PEM file.")
    private @Nullable Path trusted;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for each reply; 0 is for ever. Default: 60s.")
    private Duration timeout = Duration.ofSeconds(60);

    @Override
    public Integer call() throws IOException {
        ReplyPrinter printer = printer();
        boolean allTaken = true;
        try (BrokerClient broker = broker();
                JmsRequester requester = new JmsRequester(broker, cache)) {
            for (MessageFile message : messages(requester.ports())) {
                try (JmsRequester.Reply reply = ask(requester, message)) {
                    printer.print(message, reply.isRejected(), reply::writeTo);
                    allTaken &= !reply.isRejected();
                }
            }
        }
        return allTaken ? Main.OK : Main.REJECTED;
    }

    private BrokerClient broker() {
        if (trusted != null && !Files.isRegularFile(trusted)) {
            throw new Failure(trusted + ": no such file");
        }
        // Artemis would log a stack trace for a certificate that is not trusted, before our one line that says so.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.org.apache.activemq.artemis.core.client", "off");
        BrokerClient broker = new BrokerClient(url != null ? url : "tcp://127.0.0.1:" + jmsPort, Clock.SYSTEM);
        if (tls || trusted != null) {
            broker.overTls(trusted);
        }
        return user == null ? broker : broker.as(user, password);
    }

    private JmsRequester.Reply ask(JmsRequester requester, MessageFile message) throws IOException {
        try (Progress progress = progress(message);
                InputStream body = progress.open()) {
            return requester.ask(
                    message.port(),
                    body,
                    new JmsRequester.Properties(message.contentType(charset), key, options(message), keepsFormat()),
                    timeout);
        }
    }
}
