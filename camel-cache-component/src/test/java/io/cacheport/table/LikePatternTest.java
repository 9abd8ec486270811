package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LikePatternTest {
    @Test
    void likeAgreesWithARegularExpressionOnEveryShortKeyAndPattern() {
        List<String> keys = words("ab", 5);
        for (String pattern : words("ab%_", 5)) {
            Pattern expected = Pattern.compile(pattern.replace("%", ".*").replace('_', '.'));
            assertThat(keys.stream().filter(LikePattern.of(pattern)::matches).toList())
                    .as(pattern)
                    .isEqualTo(keys.stream().filter(expected.asMatchPredicate()).toList());
        }
    }

    private static List<String> words(String letters, int longest) {
        return longest == 0
                ? List.of("")
                : Stream.concat(
                                Stream.of(""),
                                words(letters, longest - 1).stream()
                                        .flatMap(word -> letters.chars().mapToObj(letter -> word + (char) letter)))
                        .toList();
    }
}
