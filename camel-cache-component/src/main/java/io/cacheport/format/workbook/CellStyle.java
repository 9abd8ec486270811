package io.cacheport.format.workbook;

import io.cacheport.sheet.FieldType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The styles of a workbook's cells, by their numbers. A value is a number or a date only if it comes back as it was. */
final class CellStyle {
    static final int GENERAL = 0;
    static final int HEADER = 1;
    static final int TEXT = 2;
    static final int DATE = 3;

    /** The style of a number with no decimals. Those with more follow it. */
    private static final int WHOLE = 4;

    /** A spreadsheet keeps 15 digits, and LibreOffice may round the last of them as it shows and saves it. */
    private static final int MOST_DIGITS = 14;

    private static final int BUILT_IN_TEXT = 49;
    private static final int FIRST_OWN_FORMAT = 164;
    private static final Pattern PLAIN_NUMBER = Pattern.compile("(?!-0\\.0\\z)-?\\d++(\\.\\d++)?");

    /** Programs disagree about the days before March 1900. */
    private static final Pattern SAFE_DATE = Pattern.compile("(19(?!00)|[2-9]\\d)\\d\\d-\\d\\d-\\d\\d");

    private static final LocalDate DAY_ZERO = LocalDate.of(1899, 12, 30);

    private CellStyle() {}

    /** Returns the style of a column's empty cells, which decides what becomes of the values that are typed there. */
    static int ofColumn(FieldType type) {
        return switch (type) {
            case SHORT, INT, FLOAT, DOUBLE, DECIMAL -> GENERAL;
            case DATE -> DATE;
            default -> TEXT;
        };
    }

    static int of(FieldType type, String cell) {
        if (type == FieldType.DATE && SAFE_DATE.matcher(cell).matches()) {
            return DATE;
        }
        if (!type.isNumber() || !PLAIN_NUMBER.matcher(cell).matches()) {
            return TEXT;
        }
        BigDecimal number = new BigDecimal(cell);
        if (Math.max(number.precision(), number.scale()) > MOST_DIGITS) {
            return TEXT;
        }
        return type == FieldType.FLOAT || type == FieldType.DOUBLE ? GENERAL : WHOLE + number.scale();
    }

    /** Returns the number that a workbook keeps for a cell that is not text. */
    static String number(int style, String cell) {
        return style == DATE ? Long.toString(ChronoUnit.DAYS.between(DAY_ZERO, LocalDate.parse(cell))) : cell;
    }

    /** Returns the content of the workbook's part for styles. */
    static String definitions() {
        StringBuilder formats = new StringBuilder();
        for (int style = DATE; style <= WHOLE + MOST_DIGITS; style++) {
            String code = style == DATE ? "yyyy\\-mm\\-dd" : style == WHOLE ? "0" : "0." + "0".repeat(style - WHOLE);
            formats.append("<numFmt numFmtId='%s' formatCode='%s'/>".formatted(FIRST_OWN_FORMAT + style, code));
        }
        String own = IntStream.rangeClosed(DATE, WHOLE + MOST_DIGITS)
                .mapToObj(style -> style(FIRST_OWN_FORMAT + style, 0))
                .collect(Collectors.joining());
        return """
                <numFmts>%s</numFmts>
                <fonts><font><sz val='11'/><name val='Calibri'/></font><font><b/><sz val='11'/><name val='Calibri'/></font></fonts>
                <fills><fill><patternFill patternType='none'/></fill><fill><patternFill patternType='gray125'/></fill></fills>
                <borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>
                <cellStyleXfs><xf numFmtId='0' fontId='0' fillId='0' borderId='0'/></cellStyleXfs>
                <cellXfs>%s</cellXfs>""".formatted(formats, style(0, 0) + style(BUILT_IN_TEXT, 1) + style(BUILT_IN_TEXT, 0) + own);
    }

    private static String style(int format, int font) {
        return "<xf numFmtId='%s' fontId='%s' fillId='0' borderId='0' xfId='0' applyNumberFormat='1' applyFont='1'/>"
                .formatted(format, font);
    }
}
