package io.cacheport.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.table.Entry;
import io.cacheport.table.Step;
import io.cacheport.value.Sha256;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;

/** A digest of what a request asks, to tell its repeat from another request under the same id. */
public final class Fingerprint {
    private final MessageDigest digest;

    /** Starts with the words that say what kind of request it is. */
    public Fingerprint(String request) {
        digest = Sha256.start();
        digest.update((request.length() + " " + request).getBytes(UTF_8));
    }

    /** Returns the fingerprint of some steps. */
    public static long of(List<Step> steps) {
        Fingerprint fingerprint = new Fingerprint("steps");
        OutputStream digesting = new DigestOutputStream(OutputStream.nullOutputStream(), fingerprint.digest);
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(digesting, 512))) {
            TableCodecs.STEPS.write(out, steps);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fingerprint.finish();
    }

    /** Takes more of the request. */
    public void add(byte[] bytes, int offset, int length) {
        digest.update(bytes, offset, length);
    }

    /** Takes an entry of the request. */
    public void add(Entry entry) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, entry.size()));
        digest.update(entry.packed());
    }

    /** Returns the fingerprint, once. */
    public long finish() {
        return ByteBuffer.wrap(digest.digest()).getLong();
    }
}
