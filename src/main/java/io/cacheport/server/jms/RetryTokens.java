package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.camel.CacheComponent;
import io.cacheport.server.broker.Payload;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Objects;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Lets a dead letter keep its identity, so that a write that was applied before it failed is not applied again when the
 * letter is sent back.
 *
 * <p>Any sender can set a property, so the token is signed, and holds for one queue and one body. The key is kept in the cluster, or in this process if there is none.
 */
public final class RetryTokens {
    private static final String ALGORITHM = "HmacSHA256";

    private final CacheComponent caches;
    private final String ownKey = UUID.randomUUID().toString();

    /** Makes the tokens of one server. */
    public RetryTokens(CacheComponent caches) {
        this.caches = caches;
    }

    String issue(MessageIdentity identity, String queue, Payload payload) throws IOException {
        String claim = encode(identity.source().getBytes(UTF_8)) + "."
                + encode(identity.id().getBytes(UTF_8));
        return claim + "." + sign(claim, queue, payload);
    }

    /**
     * Signs anew the token of a dead letter that this server or another has made. Its key may have ended with a restart, which
     * the request ids of a persistent table outlast.
     */
    String renew(String token, String queue, Payload payload) throws IOException {
        String claim = token.substring(0, Math.max(token.lastIndexOf('.'), 0));
        return claim + "." + sign(claim, queue, payload);
    }

    /** Returns null unless the token was issued for this queue and body. */
    @Nullable
    MessageIdentity redeem(@Nullable String token, String queue, Payload payload) throws IOException {
        String[] parts = token == null ? new String[0] : token.split("\\.", 4);
        if (parts.length != 3) {
            return null;
        }
        String signature = sign(parts[0] + "." + parts[1], queue, payload);
        return MessageDigest.isEqual(signature.getBytes(UTF_8), parts[2].getBytes(UTF_8))
                ? new MessageIdentity(decode(parts[0]), decode(parts[1]))
                : null;
    }

    private String sign(String claim, String queue, Payload payload) throws IOException {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key().getBytes(UTF_8), ALGORITHM));
            return encode(mac.doFinal((payload.digest() + " " + queue + " " + claim).getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has " + ALGORITHM, e);
        }
    }

    private String key() {
        HazelcastInstance cluster = caches.getHazelcastInstance();
        return cluster == null
                ? ownKey
                : Objects.requireNonNullElse(
                        cluster.<String, String>getMap("cacheport.keys").putIfAbsent("retry", ownKey), ownKey);
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static String decode(String text) {
        return new String(Base64.getUrlDecoder().decode(text), UTF_8);
    }
}
