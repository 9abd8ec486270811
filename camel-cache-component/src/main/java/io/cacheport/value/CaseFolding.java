package io.cacheport.value;

import java.text.Normalizer;
import java.util.Locale;

/**
 * The ways to make texts equal that differ only by letter case. Both turn ASCII into lower case. A key's shard follows from
 * its folded text, so neither may ever change.
 */
public enum CaseFolding {
    /** Unicode's canonical caseless match: full default case folding, with composed and decomposed letters alike. */
    FULL {
        @Override
        public String fold(String text) {
            String decomposed = Normalizer.normalize(text, Normalizer.Form.NFD);
            StringBuilder folded = new StringBuilder(decomposed.length());
            for (int at = 0; at < decomposed.length(); ) {
                int letter = decomposed.codePointAt(at);
                at += Character.charCount(letter);
                appendFolded(folded, letter);
            }
            // Composed, so that "u" is no prefix of "ü".
            return Normalizer.normalize(folded, Normalizer.Form.NFC);
        }
    },

    /** Each character for itself, as release 0.2.0 folded the keys of the tables that it stored. */
    SIMPLE {
        @Override
        public String fold(String text) {
            StringBuilder folded = new StringBuilder(text.length());
            text.codePoints().forEach(letter -> folded.appendCodePoint(simply(letter)));
            return folded.toString();
        }
    };

    private static final int DOTLESS_I = 'ı';

    /** Returns the text that stands for all its spellings. */
    public abstract String fold(String text);

    private static int simply(int letter) {
        return Character.toLowerCase(Character.toUpperCase(letter));
    }

    /** Java has no case folding. Upper case and then lower case make the same letters equal, but for the dotless i. */
    private static void appendFolded(StringBuilder folded, int letter) {
        int lower = letter == DOTLESS_I ? letter : simply(letter);
        if (Character.isLowerCase(lower) && Character.toUpperCase(lower) == lower) {
            // Its upper case may be several letters, as that of ß is.
            Character.toString(lower)
                    .toUpperCase(Locale.ROOT)
                    .codePoints()
                    .forEach(upper -> folded.appendCodePoint(Character.toLowerCase(upper)));
        } else {
            folded.appendCodePoint(lower);
        }
    }
}
