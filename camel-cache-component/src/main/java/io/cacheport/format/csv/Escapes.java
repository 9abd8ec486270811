package io.cacheport.format.csv;

import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How an export spells a value that would not come back as it was: an apostrophe, and then the value with backslash
 * escapes as in JSON. A lone apostrophe is the empty text.
 *
 * <p>In other files an apostrophe is part of its value. So an export that has such a cell says so by an empty column,
 * {@link #COLUMN}, which a spreadsheet keeps as it keeps nothing else outside the cells.
 */
final class Escapes {
    static final String COLUMN = "$escaped";

    /**
     * What a spreadsheet drops or changes: control characters but the line feed, a line feed at either end, code points
     * that are no characters, and what a workbook reads as the code of a character.
     */
    private static final String FRAGILE =
            "[\\p{Cc}&&[^\n]]|\\A\n|\n\\z|[\u2028\u2029\ufdd0-\ufdef\ufeff\ufffe\uffff]|_(?=x\\p{XDigit}{1,4}_)";

    private static final Pattern HAS_FRAGILE = Pattern.compile(FRAGILE);
    private static final Pattern TO_ESCAPE = Pattern.compile("\\\\|" + FRAGILE);
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\nrt]|u\\p{XDigit}{4})");
    private static final String CHARACTERS = "\\\n\r\t";
    private static final String LETTERS = "\\nrt";

    private Escapes() {}

    /** Whether a table with these columns has escaped cells. */
    static boolean areIn(List<String> header) {
        return header.contains(COLUMN);
    }

    static boolean isEscaped(String cell) {
        return cell.startsWith("'");
    }

    /** Whether no cell can hold a value as it is. */
    static boolean areNeeded(String value) {
        return value.isEmpty() || isEscaped(value) || HAS_FRAGILE.matcher(value).find();
    }

    static String escape(String value) {
        return "'"
                + TO_ESCAPE.matcher(value).replaceAll(found -> {
                    char c = found.group().charAt(0);
                    int known = CHARACTERS.indexOf(c);
                    return "\\\\"
                            + Matcher.quoteReplacement(
                                    known >= 0
                                            ? LETTERS.substring(known, known + 1)
                                            : "u" + HexFormat.of().toHexDigits(c));
                });
    }

    /** Returns the value that a cell stands for. */
    static String unescape(String cell) {
        if (!isEscaped(cell)) {
            return cell;
        }
        return ESCAPE.matcher(cell.substring(1)).replaceAll(found -> {
            String code = found.group(1);
            return Matcher.quoteReplacement(Character.toString(
                    code.length() == 1
                            ? CHARACTERS.charAt(LETTERS.indexOf(code))
                            : HexFormat.fromHexDigits(code.substring(1))));
        });
    }
}
