package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Client;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A persistent server on someone else's broker ends while it has applied messages that it has yet to commit. */
class GroupKillIT {
    private static final String INPUT = "cache.totals.input";
    private static final String OUTPUT = "cache.totals.output";
    private static final int ACCOUNTS = 200;
    private static final int BACKLOG = 2000;
    private static final int MOST_KILLS = 8;

    /** A word of every reply, as Artemis sends it. */
    private static final String REPLY = new String("action".getBytes(UTF_16LE), ISO_8859_1);

    @RegisterExtension
    final Rig rig = new Rig();

    private final Random random = new Random(1);
    private final long[] totals = new long[ACCOUNTS];

    /** For each message that is still to be answered, the total that it must show, negated if it only looks. */
    private final Deque<Long> expected = new ArrayDeque<>();

    private long writesAnswered;

    @Test
    void groupThatComesAgainIsAppliedOnceAndItsLookupsSeeNoLaterWrite() throws Exception {
        Node broker = rig.broker();
        String sheet = rig.file("totals.json", Tally.TOTAL.sheet("totals", "\"persist\": true, "));
        SilentLine line = rig.closeLater(new SilentLine(broker));
        Node server = rig.server("server", Rig.SMALL_JVM, sheet, "--broker=" + line.url());
        Client client = rig.client(broker);
        server.start().awaitReady();
        sendBacklog(client);
        takeReplies(client, 200);
        assertThat(server.stop()).isZero();
        assertThat(appliedButNotAnswered(client, sheet)).as("after a stop").isZero();

        long unanswered = 0;
        for (int kills = 0; kills < MOST_KILLS && unanswered < 2; kills++) {
            server.start();
            takeReplies(client, expected.size()); // messages that come again go alone, so a group needs new ones
            sendBacklog(client);
            takeReplies(client, 200);
            line.fallSilentAfter(REPLY);
            sendBacklog(client); // in case the server has answered them all already
            await().atMost(Rig.PATIENCE).until(line::isSilent);
            Rig.letPass(Duration.ofSeconds(2)); // the server stores its group, and waits for the commit
            server.kill();
            line.hangUp();
            line.recover();
            unanswered = appliedButNotAnswered(client, sheet);
        }

        assertThat(unanswered).as("the writes of the group that was cut short").isGreaterThan(1);

        server.start();
        takeReplies(client, expected.size());
        assertThat(client.ask(INPUT, "[]")).isEqualTo("[]");
        assertThat(client.count(OUTPUT)).isZero();
    }

    private void sendBacklog(Client client) {
        try (JMSContext jms = client.jms.createContext(JMSContext.SESSION_TRANSACTED)) {
            while (expected.size() < BACKLOG) {
                int account = random.nextInt(ACCOUNTS);
                boolean writes = random.nextBoolean();
                jms.createProducer()
                        .send(jms.createQueue(INPUT), "{\"k\":\"" + account + (writes ? "\",\"amount\":1}" : "\"}"));
                expected.add(writes ? ++totals[account] : -totals[account]);
            }
            jms.commit();
        }
    }

    private void takeReplies(Client client, int count) {
        try (JMSConsumer replies = client.jms.createConsumer(client.jms.createQueue(OUTPUT))) {
            for (int taken = 0; taken < count; taken++) {
                long total = expected.remove();
                writesAnswered += total > 0 ? 1 : 0;
                assertThat(Tally.TOTAL.valueIn(replies.receiveBody(String.class, Rig.PATIENCE.toMillis())))
                        .isEqualTo(Math.abs(total));
            }
        }
    }

    /** Reads the database through a server that has a broker of its own. */
    private long appliedButNotAnswered(Client client, String sheet) throws Exception {
        Node reader = rig.server("server", Rig.SMALL_JVM, sheet).start().awaitReady();
        long applied =
                Tally.values(reader.web().get("/caches/totals/export").body()).sum();
        assertThat(reader.stop()).isZero();
        takeReplies(client, client.count(OUTPUT));
        return applied - writesAnswered;
    }
}
