package io.cacheport.infer;

import java.util.List;
import java.util.regex.Pattern;

/** What a comma in a number can mean in a file's format. */
enum Commas {
    /** Nothing, as in JSON and XML. */
    NONE,
    /** It groups digits, as commas are also between the cells. */
    GROUP,
    /** It groups digits or is the decimal mark, and a column's numbers must show which. */
    GROUP_OR_MARK;

    private static final Pattern WITH_POINT = Pattern.compile("-?([1-9]\\d{0,2}(,\\d{3})++|\\d++)(\\.\\d++)?");
    private static final Pattern WITH_COMMA = Pattern.compile("-?([1-9]\\d{0,2}(\\.\\d{3})++|\\d++)(,\\d++)?");

    /** Returns a column's values as plain numbers, if they can be read in just one way, and otherwise as they are. */
    List<String> plain(List<String> values) {
        if (this == NONE || values.stream().noneMatch(value -> value.contains(","))) {
            return values;
        }
        boolean point = values.stream().allMatch(WITH_POINT.asMatchPredicate());
        boolean comma = this == GROUP_OR_MARK && values.stream().allMatch(WITH_COMMA.asMatchPredicate());
        return point == comma
                ? values
                : values.stream()
                        .map(value -> point
                                ? value.replace(",", "")
                                : value.replace(".", "").replace(',', '.'))
                        .toList();
    }
}
