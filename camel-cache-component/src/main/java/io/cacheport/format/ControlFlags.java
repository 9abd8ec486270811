package io.cacheport.format;

import io.cacheport.table.Fault.Code;
import io.cacheport.table.RequestBuilder;
import io.cacheport.value.Words;
import java.util.List;

/** Reads {@code $all} and {@code $match} in the formats that have only text. */
public final class ControlFlags {
    private static final List<String> SET = List.of("true", "yes", "y", "1");
    private static final List<String> NOT_SET = List.of("false", "no", "n", "0", "");

    private ControlFlags() {}

    public static void flag(RequestBuilder request, String control, String text) {
        String word = Words.fold(text);
        if (SET.contains(word) && control.equals("$all")) {
            request.all();
        } else if (SET.contains(word)) {
            request.match();
        } else if (!NOT_SET.contains(word)) {
            request.fault(
                    Code.INVALID_VALUE,
                    control,
                    Words.quote(control) + " must be true or false, but is " + Words.quote(text));
        }
    }
}
