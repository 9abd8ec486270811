package io.cacheport.server.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.server.broker.Payload;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Lets a dead letter keep its identity, so that a write that was applied before it failed is not applied again when the
 * letter is sent back.
 *
 * <p>Any sender can set a property, so the token is signed, and holds for one queue and one body.
 */
public final class RetryTokens {
    private static final String ALGORITHM = "HmacSHA256";

    private final SigningKeys keys;

    /** Makes the tokens of one server. */
    public RetryTokens(SigningKeys keys) {
        this.keys = keys;
    }

    String issue(MessageIdentity identity, String queue, Payload payload) throws IOException {
        String claim = encode(identity.source().getBytes(UTF_8)) + "."
                + encode(identity.id().getBytes(UTF_8));
        return signed(claim, queue, payload);
    }

    /**
     * Signs anew the token of a dead letter, which a server with another key may have made.
     */
    String renew(String token, String queue, Payload payload) throws IOException {
        String claim = token.substring(0, Math.max(token.lastIndexOf('.'), 0));
        return signed(claim, queue, payload);
    }

    /** Returns null unless the token was issued for this queue and body. */
    @Nullable
    MessageIdentity redeem(@Nullable String token, String queue, Payload payload) throws IOException {
        String[] parts = token == null ? new String[0] : token.split("\\.", 4);
        if (parts.length != 3) {
            return null;
        }
        String content = content(parts[0] + "." + parts[1], queue, payload);
        try {
            return keys.get().stream()
                            .anyMatch(key ->
                                    MessageDigest.isEqual(sign(content, key).getBytes(UTF_8), parts[2].getBytes(UTF_8)))
                    ? new MessageIdentity(decode(parts[0]), decode(parts[1]))
                    : null;
        } catch (IllegalArgumentException e) {
            return null; // a hand-made dead letter's token was renewed, and names no identity
        }
    }

    private String signed(String claim, String queue, Payload payload) throws IOException {
        return claim + "." + sign(content(claim, queue, payload), keys.get().get(0));
    }

    private static String content(String claim, String queue, Payload payload) throws IOException {
        return payload.digest() + " " + queue + " " + claim;
    }

    private static String sign(String content, String key) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key.getBytes(UTF_8), ALGORITHM));
            return encode(mac.doFinal(content.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java has " + ALGORITHM, e);
        }
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static String decode(String text) {
        return new String(Base64.getUrlDecoder().decode(text), UTF_8);
    }
}
