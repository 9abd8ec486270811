package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.broker.Payload;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.core.client.impl.ClientMessageImpl;
import org.apache.activemq.artemis.utils.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A message's identity outlasts an upgrade in request logs, dead letters and a file. The values are those of release 0.2.0. */
class StoredIdentityTest {
    private static final MessageIdentity IDENTITY = new MessageIdentity("broker orders", "7 ID:a");

    private static ClientMessage message() {
        ClientMessage message = new ClientMessageImpl(Message.BYTES_TYPE, true, 0, 1234, (byte) 4, 100);
        message.setUserID(new UUID(UUID.TYPE_TIME_BASED, "0123456789abcdef".getBytes(UTF_8)));
        message.getBodyBuffer().writeBytes("abc".getBytes(UTF_8));
        return message;
    }

    @Test
    void theMarksOfAMessageKeepTheirSpelling() {
        Envelope envelope = new Envelope(message());

        assertThat(envelope.brokersMark(7)).isEqualTo("7 ID:30313233-3435-1637-b839-616263646566");
        assertThat(envelope.sendersMark()).isEqualTo("1234 ID:30313233-3435-1637-b839-616263646566");
    }

    @Test
    void theTokenOfADeadLetterStillHolds(@TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("retry.key"), "secret");
        RetryTokens tokens = new RetryTokens(new SigningKeys(folder, null));

        try (Payload payload = Payload.of(message())) {
            assertThat(payload.digest()).isEqualTo("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
            assertThat(tokens.redeem(
                            "YnJva2VyIG9yZGVycw.NyBJRDph.oTS_4dEDOI-ei5sb9LdPN0naqUl547_RxdGf6Yj55Ls",
                            "orders",
                            payload))
                    .isEqualTo(IDENTITY);
        }
    }

    @Test
    void aSuspectOfACrashKeepsItsName() {
        assertThat(CrashSuspects.nameOf(IDENTITY)).isEqualTo("e1b00b5a-55bb-306d-9fde-917104989d20");
    }
}
