package io.cacheport.format.objects;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the text of PostgreSQL's {@code money}, which has all its decimals, and the marks of the database's locale. */
final class SqlMoney {
    private static final Pattern LAST_GROUP = Pattern.compile("\\d(\\D)(\\d+)\\D*$");
    private static final Pattern NO_DIGIT = Pattern.compile("\\D");

    private SqlMoney() {}

    static BigDecimal amount(String text, int decimals) {
        BigDecimal amount = new BigDecimal(new BigInteger(NO_DIGIT.matcher(text).replaceAll("")), decimals);
        return text.contains("-") || text.contains("(") ? amount.negate() : amount;
    }

    /**
     * Returns the amount, or the text if the amount is ambiguous: {@code 1,234} may be a thousand yen, or about one
     * dinar.
     */
    static Object amountOrText(String text) {
        Matcher last = LAST_GROUP.matcher(text);
        if (!last.find()) {
            return amount(text, 0);
        }
        int digits = last.group(2).length();
        return digits < 3 ? amount(text, digits) : text;
    }
}
