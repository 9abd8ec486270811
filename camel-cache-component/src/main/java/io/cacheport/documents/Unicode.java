package io.cacheport.documents;

import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.value.Text;
import java.nio.charset.StandardCharsets;

/** A Java string can hold half a character, which UTF-8 would quietly turn into a question mark. */
final class Unicode {
    private Unicode() {}

    static byte[] utf8(String text, String what) {
        if (!Text.isWhole(text)) {
            throw broken(what);
        }
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static Rejection broken(String what) {
        return new Rejection(
                Code.INVALID_VALUE, what + " holds half of a surrogate pair; was its text cut inside a character?");
    }
}
