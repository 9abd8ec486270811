package io.cacheport.value;

/**
 * A value does not fit its field. The message is meant to follow the field's name: {@code must be an int, but is
 * "12.5"}.
 */
public final class ValueException extends RuntimeException {
    private final boolean tooLarge;

    private ValueException(String message, boolean tooLarge) {
        super(message, null, false, false);
        this.tooLarge = tooLarge;
    }

    /** The value is not what the field takes. */
    public static ValueException expected(String expected, String text) {
        return invalid("must be " + expected + ", but is " + Words.quote(text));
    }

    /** The value is wrong in a way that the message spells out. */
    public static ValueException invalid(String message) {
        return new ValueException(message, false);
    }

    /** The value is past a limit. */
    public static ValueException tooLarge(String message) {
        return new ValueException(message, true);
    }

    /** Whether the value is past a limit, rather than wrong. */
    public boolean isTooLarge() {
        return tooLarge;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
