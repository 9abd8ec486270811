package io.cacheport.sheet;

import io.cacheport.value.ValueException;
import java.math.BigDecimal;

/**
 * The most entries that a new table may take away from the one that it replaces.
 *
 * @param amount a number of entries, or a percentage
 * @param isShare whether it is a percentage of the entries that the table has
 */
public record DeleteLimit(BigDecimal amount, boolean isShare) {
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    /**
     * Reads {@code 500} or {@code 10%}.
     *
     * @throws ValueException if it is neither
     */
    public static DeleteLimit parse(String text) {
        String given = text.strip();
        if (given.matches("\\d{1,18}")) {
            return new DeleteLimit(new BigDecimal(given), false);
        }
        if (!given.matches("(\\d{1,2}(\\.\\d{1,9})?|100)%")) {
            throw ValueException.expected("a number of entries, or a share from 0% to 100%", text);
        }
        return new DeleteLimit(new BigDecimal(given.substring(0, given.length() - 1)), true);
    }

    /** Whether so many of a table's entries may go. */
    public boolean allows(long deletes, long entries) {
        BigDecimal most = isShare ? amount.multiply(BigDecimal.valueOf(entries)).divide(HUNDRED) : amount;
        return BigDecimal.valueOf(deletes).compareTo(most) <= 0;
    }

    @Override
    public String toString() {
        return amount.toPlainString() + (isShare ? "%" : "");
    }
}
