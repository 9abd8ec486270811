package io.cacheport.format.file;

import io.cacheport.value.ValueException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A worksheet's number format. A workbook keeps dates, times and codes such as {@code 007} as numbers, and only the format
 * tells them apart. It adds zeros to a number, but never rounds one, as the digits that it hides are the user's too.
 *
 * @param pattern for a code, its literal text with {@link #DIGIT} in each digit's place
 * @param decimals the fewest decimals of a number
 */
record CellFormat(Kind kind, String pattern, int decimals, boolean showsSeconds) {
    /** What a format makes of a number. */
    enum Kind {
        NUMBER,
        CODE,
        DATE,
        DATE_AND_TIME,
        TIME,
        /** Hours that go on past 24. */
        DURATION
    }

    /** A spreadsheet shows 15 digits. Any more are noise of the binary number that it keeps. */
    private static final MathContext SHOWN = new MathContext(15, RoundingMode.HALF_UP);

    private static final int LONGEST_CODE = 255;
    private static final int LARGEST_SCALE = 400;
    private static final long DAY_MILLIS = 86_400_000;
    private static final double DAYS_TO_YEAR_10000 = 2_958_466;
    private static final char DIGIT = '\0';

    /** A quoted or escaped literal, a space or a fill, a colour, condition or locale, or else one sign. */
    private static final Pattern TOKEN = Pattern.compile("(?s)\"([^\"]*+)\"|\\\\(.)|[_*].|\\[[^]]*+]|.");

    private static final Pattern ELAPSED = Pattern.compile("(?i)\\[(h+|m+|s+)]");
    private static final Pattern DECIMALS = Pattern.compile("\\.(0+)");

    /** Zeros that are part of a time, as in {@code h:00} and {@code ss.000}. */
    private static final Pattern ZEROS_OF_A_TIME = Pattern.compile("0*:00|s[.,]0+");

    private static final Pattern ISO =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)?T?(?:(\\d\\d):(\\d\\d):(\\d\\d(?:\\.\\d{1,40})?))?Z?");
    private static final LocalDate START_OF_1904 = LocalDate.of(1904, 1, 1);

    /** Reads a format. The built-in dates and times of East Asia and Thailand have an id, but no code. */
    static CellFormat of(int id, @Nullable String code) {
        if (code != null && code.length() <= LONGEST_CODE) {
            return parse(code);
        }
        boolean isTime = id == 32 || id == 33 || id == 75 || id == 76;
        boolean isDate = (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 74) || id == 81;
        return new CellFormat(isTime ? Kind.TIME : isDate ? Kind.DATE : Kind.NUMBER, "", 0, true);
    }

    private static CellFormat parse(String code) {
        StringBuilder signs = new StringBuilder();
        StringBuilder pattern = new StringBuilder();
        boolean isElapsed = false;
        // What follows a semicolon is for other numbers, such as negative ones.
        for (Matcher token = TOKEN.matcher(code); token.find() && !token.group().equals(";"); ) {
            String literal = token.group(1) != null ? token.group(1) : token.group(2);
            isElapsed |= ELAPSED.matcher(token.group()).matches();
            if (literal != null) {
                pattern.append(literal);
            } else if (token.group().length() == 1) {
                signs.append(token.group());
                pattern.append(token.group().replace('0', DIGIT).replace("#", ""));
            }
        }
        String plain = signs.toString().toLowerCase(Locale.ROOT).replaceAll("general|standard|am/pm|a/p", "");
        boolean hasTime = plain.contains("h") || plain.contains("s");
        boolean hasDate = plain.contains("y") || plain.contains("d") || (plain.contains("m") && !hasTime);
        // Beside the places of digits, letters are a unit that has no quotes, as in 0.00 USD.
        boolean hasDigits = ZEROS_OF_A_TIME.matcher(plain).replaceAll("").matches("(?s).*[0#].*");
        if (isElapsed || (!hasDigits && (hasDate || hasTime))) {
            Kind kind = isElapsed ? Kind.DURATION : !hasDate ? Kind.TIME : hasTime ? Kind.DATE_AND_TIME : Kind.DATE;
            return new CellFormat(kind, "", 0, plain.contains("s"));
        }
        if (plain.matches("#*+[-+ ()/]*+(0[-+ ()/]*+){2,}")) {
            return new CellFormat(Kind.CODE, pattern.toString(), 0, false);
        }
        Matcher decimals = DECIMALS.matcher(plain);
        boolean isScaled = plain.matches("(?s).*(%|e[-+0]).*") || plain.endsWith(",");
        return new CellFormat(
                Kind.NUMBER,
                "",
                !isScaled && decimals.find() ? decimals.group(1).length() : 0,
                false);
    }

    /** Returns a cell's number as text. Dates and times are in ISO-8601, which every field takes. */
    String text(BigDecimal stored, boolean countsFrom1904) {
        if (Math.abs((long) stored.scale()) > LARGEST_SCALE || stored.precision() > LARGEST_SCALE) {
            throw ValueException.invalid("has a number that no spreadsheet can hold");
        }
        if (kind == Kind.NUMBER || kind == Kind.CODE) {
            return number(stored);
        }
        double days = stored.doubleValue();
        return days < 0 || days >= DAYS_TO_YEAR_10000
                ? number(stored)
                : time(Math.round(days * DAY_MILLIS), countsFrom1904);
    }

    /** Returns a date or time that a cell holds in ISO-8601, as {@link #text} would give its number. */
    String textOfIso(String stored) {
        Matcher parts = ISO.matcher(stored);
        if (stored.isEmpty() || !parts.matches()) {
            return stored;
        }
        String day = parts.group(1);
        boolean hasClock = parts.group(2) != null;
        long millis = day == null ? 0 : ChronoUnit.DAYS.between(START_OF_1904, LocalDate.parse(day)) * DAY_MILLIS;
        if (hasClock) {
            millis += (Long.parseLong(parts.group(2)) * 60 + Long.parseLong(parts.group(3))) * 60_000
                    + Math.round(Double.parseDouble(parts.group(4)) * 1000);
        }
        Kind shown = switch (kind) {
            case DATE, DATE_AND_TIME, TIME -> kind;
            default -> hasClock ? Kind.DATE_AND_TIME : Kind.DATE;
        };
        return new CellFormat(day == null ? Kind.TIME : shown, "", 0, showsSeconds).time(millis, true);
    }

    private String number(BigDecimal stored) {
        // A program may have written a long id in full, and then every digit counts.
        BigDecimal number = stored.scale() == 0 ? stored : stored.round(SHOWN).stripTrailingZeros();
        if (kind == Kind.CODE && number.scale() <= 0 && number.signum() >= 0) {
            return code(number.toPlainString());
        }
        return (number.scale() < decimals ? number.setScale(decimals, RoundingMode.UNNECESSARY) : number)
                .toPlainString();
    }

    /** Fills the pattern from the right. Digits that it has no place for go before its first. */
    private String code(String digits) {
        StringBuilder text = new StringBuilder(pattern);
        int left = digits.length();
        for (int at = pattern.lastIndexOf(DIGIT); at >= 0; at = pattern.lastIndexOf(DIGIT, at - 1)) {
            text.setCharAt(at, left > 0 ? digits.charAt(--left) : '0');
        }
        return text.insert(pattern.indexOf(DIGIT), digits, 0, left).toString();
    }

    private String time(long millis, boolean countsFrom1904) {
        long days = Math.floorDiv(millis, DAY_MILLIS);
        LocalTime time = LocalTime.ofNanoOfDay(Math.floorMod(millis, DAY_MILLIS) * 1_000_000);
        String clock = showsSeconds || kind == Kind.DATE_AND_TIME
                ? DateTimeFormatter.ISO_LOCAL_TIME.format(time)
                : time.toString();
        // The usual system counts a 29 February 1900, which never was, as its day 60.
        LocalDate date = countsFrom1904
                ? START_OF_1904.plusDays(days)
                : LocalDate.of(1899, 12, 31).plusDays(days < 60 ? days : days - 1);
        return switch (kind) {
            case DATE -> date.toString();
            case DATE_AND_TIME -> date + " " + clock;
            case DURATION -> (days * 24 + time.getHour()) + clock.substring("HH".length());
            default -> clock;
        };
    }
}
