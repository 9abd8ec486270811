package io.cacheport.sheet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.value.TimeFormat;
import io.cacheport.value.ValueException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldTypeTest {
    private static Field field(FieldType type) {
        return new Field(0, "f", type, false, TimeFormat.NONE, null, null, null, null, false);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            STRING    | 007                          | 007                      | String
            BOOLEAN   | Yes                          | true                     | Boolean
            SHORT     | -32768                       | -32768                   | Short
            INT       | 007                          | 7                        | Integer
            INT       | -0                           | 0                        | Integer
            LONG      | 9223372036854775807          | 9223372036854775807      | Long
            FLOAT     | 0.1                          | 0.1                      | Float
            DOUBLE    | 2e23                         | 2.0E23                   | Double
            DECIMAL   | 19.90                        | 19.90                    | BigDecimal
            DECIMAL   | 12345678901234567.89         | 12345678901234567.89     | BigDecimal
            DECIMAL   | 999999999999999999           | 999999999999999999       | BigDecimal
            DECIMAL   | 9999999999999999999          | 9999999999999999999      | BigDecimal
            DECIMAL   | 0.00                         | 0.00                     | BigDecimal
            DECIMAL   | -.50                         | -0.50                    | BigDecimal
            DECIMAL   | 1.5E3                        | 1500                     | BigDecimal
            DATE      | 2028-02-29                   | 2028-02-29               | LocalDate
            TIMESTAMP | 2027-01-31 10:30:00.25+01:00 | 2027-01-31T09:30:00.250Z | Instant
            JSON      | { "a": [1.10, null] }        | {"a":[1.10,null]}        | LinkedHashMap
            XML       | <a b="c">d</a>               | <a b="c">d</a>           | String
            """)
    void aValueIsStoredInAFormThatReadsBackAsItself(FieldType type, String given, String stored, String javaType) {
        assertThat(field(type).read(given)).isEqualTo(stored);
        assertThat(field(type).read(stored)).isEqualTo(stored);
        assertThat(type.toJava(stored).getClass().getSimpleName()).isEqualTo(javaType);
        byte[] amidOthers = ("-" + stored + ".9").getBytes(StandardCharsets.UTF_8);
        assertThat(type.toJava(amidOthers, 1, amidOthers.length - 2)).isEqualTo(type.toJava(stored));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BOOLEAN   | maybe
            SHORT     | 32768
            INT       | 12.5
            INT       | 0x10
            LONG      | 9223372036854775808
            FLOAT     | 1e39
            DOUBLE    | NaN
            DOUBLE    | 1d
            DECIMAL   | 1,5
            DECIMAL   | -
            DATE      | 2027-02-29
            TIMESTAMP | 2027-01-31T09:30:00
            TIMESTAMP | 2027-01-31
            JSON      | {"a":
            XML       | <a>
            """)
    void aValueThatDoesNotFitIsInvalid(FieldType type, String given) {
        ValueException fault =
                catchThrowableOfType(ValueException.class, () -> field(type).read(given));
        assertThat(fault.isTooLarge()).isFalse();
        assertThat(fault.getMessage()).contains(given);
    }

    @Test
    void numbersHaveAThousandDigitsAndExponentsToAThousand() {
        Field decimal = field(FieldType.DECIMAL);
        for (String within : new String[] {"9".repeat(1000), "1e1000", "1e-1000", "0." + "9".repeat(1000)}) {
            assertThat(decimal.read(decimal.read(within))).isEqualTo(decimal.read(within));
        }
        for (String past : new String[] {
            "9".repeat(1001), "9".repeat(100_000), "1e1001", "1e-1001", "0e99999999999", "1e2147483647"
        }) {
            for (FieldType type : new FieldType[] {FieldType.DECIMAL, FieldType.INT, FieldType.DOUBLE}) {
                assertThat(catchThrowableOfType(
                                        ValueException.class, () -> field(type).read(past))
                                .isTooLarge())
                        .isTrue();
            }
        }
    }
}
