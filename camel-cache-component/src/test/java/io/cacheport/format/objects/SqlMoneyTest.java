package io.cacheport.format.objects;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlMoneyTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            $1,234.50      | 1234.50
            ($0.05)        | -0.05
            -1.234,50 kr.  | -1234.50
            Fr. 12.00      | 12.00
            Rs.123         | 123""")
    void theTextShowsTheAmountInMostLocales(String text, BigDecimal amount) {
        assertThat(SqlMoney.amountOrText(text)).isEqualTo(amount);
    }

    @Test
    void threeDigitsThatMayBeDecimalsAreNotGuessedAt() {
        assertThat(SqlMoney.amountOrText("1,234 KD")).isEqualTo("1,234 KD");
    }
}
