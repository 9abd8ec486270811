package io.cacheport.table;

import io.cacheport.table.Fault.Code;
import io.cacheport.value.Words;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** A pattern as in SQL: {@code %} is any text, {@code _} any character, and {@code \} escapes the next character. */
final class LikePattern {
    private static final int ANY_TEXT = -1;
    private static final int ANY_CHARACTER = -2;

    private final int[] pattern;

    private LikePattern(int[] pattern) {
        this.pattern = pattern;
    }

    static LikePattern of(String text) {
        IntStream.Builder pattern = IntStream.builder();
        for (PrimitiveIterator.OfInt characters = text.codePoints().iterator(); characters.hasNext(); ) {
            int c = characters.nextInt();
            if (c == '\\' && !characters.hasNext()) {
                throw new Rejection(
                        Code.INVALID_VALUE,
                        "the pattern " + Words.quote(text) + " ends in a backslash; write two to match one");
            }
            pattern.add(c == '\\' ? characters.nextInt() : c == '%' ? ANY_TEXT : c == '_' ? ANY_CHARACTER : c);
        }
        return new LikePattern(pattern.build().toArray());
    }

    /** Backtracks only to the last {@code %}, so no pattern takes exponential time, as a regular expression could. */
    boolean matches(String key) {
        int next = 0;
        int afterAnyText = -1;
        int resume = 0;
        int at = 0;
        while (at < key.length()) {
            int c = key.codePointAt(at);
            if (next < pattern.length && pattern[next] == ANY_TEXT) {
                afterAnyText = ++next;
                resume = at;
            } else if (next < pattern.length && (pattern[next] == c || pattern[next] == ANY_CHARACTER)) {
                next++;
                at += Character.charCount(c);
            } else if (afterAnyText >= 0) {
                next = afterAnyText;
                resume = key.offsetByCodePoints(resume, 1);
                at = resume;
            } else {
                return false;
            }
        }
        while (next < pattern.length && pattern[next] == ANY_TEXT) {
            next++;
        }
        return next == pattern.length;
    }
}
