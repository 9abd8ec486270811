package io.cacheport.server.access;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A salted PBKDF2 hash. As text it is {@code pbkdf2-sha256$ROUNDS$SALT$HASH}, the last two in Base64. */
record PasswordHash(int rounds, String salt, String hash) {
    static final int ROUNDS = 600_000;

    private static final String SCHEME = "pbkdf2-sha256";
    private static final Pattern TEXT =
            Pattern.compile(SCHEME + "\\$([1-9]\\d{0,6})\\$([A-Za-z0-9+/]{22})\\$([A-Za-z0-9+/]{43})");
    private static final Base64.Encoder BASE64 = Base64.getEncoder().withoutPadding();

    static PasswordHash of(String password, int rounds) {
        byte[] salt = new byte[16];
        new SecureRandom().nextBytes(salt);
        return new PasswordHash(
                rounds, BASE64.encodeToString(salt), BASE64.encodeToString(derive(password, salt, rounds)));
    }

    static PasswordHash parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            // Not quoted: it may well be a password that somebody typed into the file.
            throw new AccessException("the password is not hashed; set it with \"cacheport user add\"");
        }
        return new PasswordHash(Integer.parseInt(parts.group(1)), parts.group(2), parts.group(3));
    }

    boolean matches(String password) {
        Base64.Decoder decoder = Base64.getDecoder();
        return MessageDigest.isEqual(decoder.decode(hash), derive(password, decoder.decode(salt), rounds));
    }

    private static byte[] derive(String password, byte[] salt, int rounds) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, rounds, 256))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java can't hash passwords with PBKDF2", e);
        }
    }

    String text() {
        return String.join("$", SCHEME, Integer.toString(rounds), salt, hash);
    }

    @Override
    public String toString() {
        return SCHEME;
    }
}
