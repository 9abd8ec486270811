package io.cacheport.format.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LongTextTest {
    @Test
    void everyPartIsThatOfTheJoinedText() {
        LongText text = new LongText(List.of("ab", "c", "жде"));

        assertThat(text).hasToString("abcжде").hasSize(6);
        for (int start = 0; start < 6; start++) {
            assertThat(text.charAt(start)).isEqualTo("abcжде".charAt(start));
            for (int end = start; end <= 6; end++) {
                assertThat(text.subSequence(start, end)).isEqualTo("abcжде".substring(start, end));
            }
        }
    }
}
