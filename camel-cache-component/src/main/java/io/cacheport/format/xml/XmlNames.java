package io.cacheport.format.xml;

import com.ctc.wstx.util.XmlChars;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Field names as element names. A character that XML allows in no name is spelled as its code: {@code
 * unit_x0020_price}.
 */
public final class XmlNames {
    private static final Pattern CODE = Pattern.compile("_x(\\p{XDigit}{4})_");

    private XmlNames() {}

    public static String element(String field) {
        if (isPlain(field)) {
            return field;
        }
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < field.length(); i++) {
            char c = field.charAt(i);
            boolean readsAsCode = c == '_' && field.substring(i).matches("(?s)_x\\p{XDigit}{4}.*");
            if (isAllowed(c, i == 0) && !readsAsCode) {
                name.append(c);
            } else {
                name.append(String.format(Locale.ROOT, "_x%04X_", (int) c));
            }
        }
        return name.toString();
    }

    private static boolean isPlain(String field) {
        for (int i = 0; i < field.length(); i++) {
            if (!isAllowed(field.charAt(i), i == 0)) {
                return false;
            }
        }
        return !field.contains("_x");
    }

    private static boolean isAllowed(char c, boolean first) {
        if (c < 0x80) {
            return Character.isLetter(c) || c == '_' || (!first && (Character.isDigit(c) || c == '-' || c == '.'));
        }
        return !Character.isSurrogate(c) && (first ? XmlChars.is10NameStartChar(c) : XmlChars.is10NameChar(c));
    }

    /** Returns a name, or a worksheet's text, with each code replaced by its character. */
    public static String field(String element) {
        return element.contains("_x")
                ? CODE.matcher(element)
                        .replaceAll(code ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))))
                : element;
    }
}
