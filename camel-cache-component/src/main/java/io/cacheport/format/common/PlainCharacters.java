package io.cacheport.format.common;

/** The characters that a format takes as they are, wherever they stand in a value. All others are left to its library. */
public final class PlainCharacters {
    private final boolean[] isPlain = new boolean[256];

    /** Treats printable ASCII as plain, except the {@code special} characters. */
    public PlainCharacters(String special) {
        for (char c = ' '; c <= '~'; c++) {
            isPlain[c] = special.indexOf(c) < 0;
        }
    }

    /** Whether a text consists only of plain characters. */
    public boolean hasAll(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= isPlain.length || !isPlain[c]) {
                return false;
            }
        }
        return true;
    }

    /** Whether a stored value consists only of plain characters. */
    public boolean hasAll(byte[] utf8, int offset, int count) {
        for (int i = 0; i < count; i++) {
            if (!isPlain[utf8[offset + i] & 0xff]) {
                return false;
            }
        }
        return true;
    }
}
