package io.cacheport.format.csv;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.cacheport.format.common.FormatOptions;
import java.io.Writer;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes rows that are safe to open in a spreadsheet. */
final class CsvOutput {
    private static final Pattern FORMULA = Pattern.compile("'*+(?:[\t\r]|\\s*+[-+=@])");
    private static final Pattern NEGATIVE_NUMBER = Pattern.compile("-\\d++(?:[.,]\\d++)?(?:[eE][-+]?\\d++)?");

    private CsvOutput() {}

    /** Returns a writer that quotes the cells that need it, and all cells in the {@code quoted} columns. */
    static CsvWriter writer(Writer out, char separator, LineDelimiter lineEnd, IntPredicate quoted) {
        return CsvWriter.builder()
                .fieldSeparator(separator)
                .commentCharacter('\0')
                .lineDelimiter(lineEnd)
                .bufferSize(0)
                .quoteStrategy(new QuoteStrategy() {
                    @Override
                    public boolean quoteValue(int line, int column, String value) {
                        return quoted.test(column);
                    }

                    @Override
                    public boolean quoteEmpty(int line, int column) {
                        return quoted.test(column);
                    }
                })
                .build(out);
    }

    /**
     * Puts an apostrophe before a value that a spreadsheet would run as a formula, unless told not to. A value that
     * only looks guarded gets another apostrophe, so that {@link #unguarded} is always right.
     */
    static String cell(@Nullable String value, FormatOptions options) {
        return value == null ? "" : options.escapeFormulas() && needsGuard(value) ? "'" + value : value;
    }

    /** Returns the value that a cell of a reply stands for. */
    static String unguarded(String cell) {
        return cell.startsWith("'") && needsGuard(cell.substring(1)) ? cell.substring(1) : cell;
    }

    private static boolean needsGuard(String value) {
        return !value.isEmpty()
                && mayBeFormula(value.charAt(0))
                && FORMULA.matcher(value).lookingAt()
                && !NEGATIVE_NUMBER.matcher(value).matches();
    }

    static boolean mayBeFormula(char first) {
        return !Character.isLetterOrDigit(first);
    }
}
