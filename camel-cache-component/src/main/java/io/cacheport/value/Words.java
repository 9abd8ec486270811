package io.cacheport.value;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The wording that sheets, replies and error messages share. */
public final class Words {
    private static final int LONGEST_QUOTE = 60;
    private static final int SHORTEST_WITH_A_SLIP = 3;
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[-_. ]");

    private Words() {}

    /** Returns a constant as users write it: {@code LEAST_RECENTLY_ADDED} is {@code least-recently-added}. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static <E extends Enum<E>> E constant(Class<E> type, String word) {
        return Enum.valueOf(type, word.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** Quotes a user's text for a message: short, on one line, and with nothing that a terminal or XML would choke on. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.codePoints().limit(LONGEST_QUOTE).forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL, Character.SURROGATE, Character.FORMAT, Character.UNASSIGNED ->
                    quoted.append(String.format(Locale.ROOT, "\\u%04x", c));
                default -> quoted.appendCodePoint(c);
            }
        });
        boolean cut = text.codePoints().skip(LONGEST_QUOTE).findAny().isPresent();
        return quoted.append(cut ? "...\"" : "\"").toString();
    }

    /** Returns {@code did you mean "price"?}, naming the choice that is nearest to a wrong word. */
    public static String didYouMean(String wrong, Collection<String> choices) {
        return "did you mean " + quote(nearest(wrong, choices).orElse("")) + "?";
    }

    private static Optional<String> nearest(String wrong, Collection<String> choices) {
        String typed = fold(wrong.substring(0, Math.min(wrong.length(), LONGEST_QUOTE)));
        return choices.stream().min((a, b) -> distance(typed, fold(a)) - distance(typed, fold(b)));
    }

    /**
     * Whether a name looks like a typo of another: it differs only in case and in the separators between words, or by
     * one letter. Names that differ by a digit belong to a series, and short names are all alike, so neither counts.
     */
    public static boolean isNearMiss(String typed, String name) {
        if (typed.length() > 2 * name.length() + 2) {
            return false;
        }
        String a = BETWEEN_WORDS.matcher(fold(typed)).replaceAll("");
        String b = BETWEEN_WORDS.matcher(fold(name)).replaceAll("");
        int start = 0;
        while (start < Math.min(a.length(), b.length()) && a.charAt(start) == b.charAt(start)) {
            start++;
        }
        int end = 0;
        while (end < Math.min(a.length(), b.length()) - start
                && a.charAt(a.length() - 1 - end) == b.charAt(b.length() - 1 - end)) {
            end++;
        }
        String was = b.substring(start, b.length() - end);
        String is = a.substring(start, a.length() - end);
        boolean swapped = is.length() == 2 && was.contentEquals(new StringBuilder(is).reverse());
        boolean oneSlip = swapped || (is.length() <= 1 && was.length() <= 1);
        return a.equals(b)
                || (oneSlip
                        && b.length() >= SHORTEST_WITH_A_SLIP
                        && (is + was).chars().noneMatch(Character::isDigit));
    }

    /** Returns the form in which names are compared: without letter case and surrounding spaces. */
    public static String fold(String name) {
        return name.replace('\u00a0', ' ').strip().toLowerCase(Locale.ROOT);
    }

    /** Counts the letters to insert or drop, so that "integer" is nearer to "int" than to "string". */
    private static int distance(String a, String b) {
        int[] common = new int[b.length() + 1];
        for (int i = 0; i < a.length(); i++) {
            int diagonal = 0;
            for (int j = 1; j <= b.length(); j++) {
                int above = common[j];
                common[j] = a.charAt(i) == b.charAt(j - 1) ? diagonal + 1 : Math.max(above, common[j - 1]);
                diagonal = above;
            }
        }
        return a.length() + b.length() - 2 * common[b.length()];
    }
}
