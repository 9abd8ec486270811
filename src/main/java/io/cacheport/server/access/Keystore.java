package io.cacheport.server.access;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.util.Collections;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;

/** The key and certificate with which HTTP and the embedded broker both speak TLS. */
public final class Keystore {
    private final Path file;
    private final String password;
    private final String type;
    private final KeyManagerFactory keys;

    private Keystore(Path file, String password, String type, KeyManagerFactory keys) {
        this.file = file;
        this.password = password;
        this.type = type;
        this.keys = keys;
    }

    /**
     * Opens a PKCS #12 or JKS file.
     *
     * @throws AccessException with the mend, if it gives no key
     */
    public static Keystore open(Path file, String password) {
        if (!Files.isRegularFile(file)) {
            throw new AccessException(file + ": no such keystore file");
        }
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
            for (String alias : Collections.list(store.aliases())) {
                if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
                    keys.init(store, password.toCharArray());
                    return new Keystore(file, password, store.getType(), keys);
                }
            }
            throw new AccessException(file + ": the keystore has no private key; add the server's own");
        } catch (IOException | GeneralSecurityException e) {
            boolean locked =
                    e instanceof UnrecoverableKeyException || e.getCause() instanceof UnrecoverableKeyException;
            throw new AccessException(
                    file
                            + (locked
                                    ? ": the password is wrong or missing; set CACHEPORT_KEYSTORE_PASSWORD"
                                    : ": this is no PKCS #12 or JKS keystore; \"openssl pkcs12 -export\" makes one from PEM files"),
                    e);
        }
    }

    /** Returns the keys, for a server socket. */
    public KeyManagerFactory keys() {
        return keys;
    }

    /** Returns the parameters that make an Artemis acceptor speak TLS. They hold the password. */
    public Map<String, Object> acceptorParameters() {
        return Map.of(
                "sslEnabled",
                true,
                "keyStorePath",
                file.toAbsolutePath().toString(),
                "keyStoreType",
                type,
                "keyStorePassword",
                password);
    }
}
