package io.cacheport.table;

import static io.cacheport.table.Messages.totals;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.table.Fault.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComputeTest {
    @ParameterizedTest
    @CsvSource({
        "0.10, 0.20, 0.30",
        "99.80, 0.20, 100.00",
        "1e3, 1e-9, 1000.000000001",
        "1e80, 1, 100000000000000000000000000000000000000000000000000000000000000000000000000000001"
    })
    void totalsAreExactAndWrittenOut(String first, String second, String total) {
        TableUnderTest table = new TableUnderTest(totals());
        assertThat(table.input("{'account':'a','amount':" + first + "}{'account':'a','amount':" + second + "}")
                        .get(1))
                .endsWith("," + total);
    }

    @Test
    void aFormulaSeesTheComputedFieldsAboveIt() {
        TableUnderTest table =
                new TableUnderTest(totals().computed("count", FieldType.LONG, "COALESCE(_cacheValue, 0) + 1")
                        .computed("mean", FieldType.DECIMAL, "ROUND(total / count, 2)")
                        .computed("change", FieldType.DECIMAL, "amount - COALESCE(_stored.amount, 0)"));
        assertThat(table.input("{'account':'a','amount':1}{'account':'a','amount':4}{'account':'a','amount':5}"))
                .endsWith("updated a,5,10,3,3.33,1");
    }

    @Test
    void aStoredValueIsNotAddedAgainByAWriteThatLeavesItOut() {
        TableUnderTest table = new TableUnderTest(totals().data("note", FieldType.STRING));
        table.input("{'account':'a','amount':5}");
        assertThat(table.fault("{'account':'a','note':'x'}").code()).isEqualTo(Code.COMPUTE_FAILED);
    }

    @Test
    void givingOrUnsettingAComputedFieldComputesNothing() {
        TableUnderTest table = new TableUnderTest(totals());
        assertThat(
                        table.input(
                                "{'account':'a','amount':5,'total':100}{'account':'a','amount':1}{'account':'a','$unset':['total']}"))
                .containsExactly("added a,5,100", "updated a,1,101", "updated a,1,-");
    }

    @ParameterizedTest
    @CsvSource(quoteCharacter = '"', delimiter = '|', textBlock = """
            'amount':5,'count':0          | total
            'amount':5,'total':100        | count
            'amount':5,'$unset':['count'] | total
            """)
    void anAmountBesideOnlySomeComputedFieldsIsRejected(String members, String leftOut) {
        TableUnderTest table =
                new TableUnderTest(totals().computed("count", FieldType.LONG, "COALESCE(_cacheValue, 0) + 1"));
        Fault fault = table.fault("{'account':'a'," + members + "}");

        assertThat(fault.code()).isEqualTo(Code.MISSING_DATA);
        assertThat(fault.field()).isEqualTo(leftOut);
        assertThat(fault.reason()).contains("\"amount\"", "replace");
        assertThat(table.all()).isEmpty();
    }

    @Test
    void aResetMayNameSomeComputedFieldsAndARestoreNamesAll() {
        TableUnderTest table =
                new TableUnderTest(totals().computed("count", FieldType.LONG, "COALESCE(_cacheValue, 0) + 1")
                        .data("note", FieldType.STRING));
        assertThat(table.input("{'account':'a','amount':5}{'account':'a','count':0,'note':'x'}"
                        + "{'account':'b','amount':1,'total':7,'$unset':['count']}"))
                .containsExactly("added a,5,5,1,-", "updated a,5,5,0,x", "added b,1,7,-,-");
    }

    @Test
    void aFailureUndoesTheWholeMessageWithItsEvictionsAndOrder() {
        TableUnderTest table = new TableUnderTest(totals().computed("inverse", FieldType.DECIMAL, "1 / amount")
                .threshold(2, Remove.LEAST_RECENTLY_UPDATED));
        table.input("{'account':'a','amount':1}{'account':'b','amount':2}");

        Fault fault = table.fault("{'account':'c','amount':1}{'account':'b','amount':1}{'account':'d','amount':0}");
        assertThat(fault)
                .isEqualTo(new Fault(
                        2, Code.COMPUTE_FAILED, "inverse", "totals, entry 2: computed \"inverse\" divides by zero"));
        assertThat(table.all()).containsExactly("a,1,1,1", "b,2,2,0.5");

        table.input("{'account':'e','amount':1}");
        assertThat(table.departed).containsExactly("evicted a,1,1,1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DECIMAL   | -n * 2 + 7 % 4                           | -2.00
            DECIMAL   | 1 / 3                                    | 0.3333333333333333333333333333333333
            DECIMAL   | 100 / 0.1                                | 1000
            DECIMAL   | ROUND(n, 0) + FLOOR(-n) + CEILING(n)     | 3
            DECIMAL   | MAX(1, n, 2) + MIN(n, 9) + SUM(1, ABS(-2)) | 8.00
            INT       | n * 2                                    | 5
            DOUBLE    | n / 2                                    | 1.25
            BOOLEAN   | n == 2.5 && !(n < 1) && none == null     | true
            BOOLEAN   | none != null && none > 1                 | false
            STRING    | IF(none == null, 'no', none + 1)         | no
            STRING    | STR_UPPER(s) + '-' + STR_LENGTH(s) + n   | AB-22.50
            BOOLEAN   | STR_STARTS_WITH(s, 'a') && NOT(STR_CONTAINS(s, 'x')) | true
            TIMESTAMP | MAX(at, '2027-01-31T09:00:00Z')          | 2027-01-31T09:00:00.500Z
            DECIMAL   | none                                     | -
            """)
    void expressionsGiveTheseValues(FieldType type, String expression, String value) {
        assertThat(computing(type, expression)
                        .input("{'k':1,'n':2.50,'s':'ab','at':'2027-01-31T09:00:00.5Z'}")
                        .get(0))
                .endsWith("," + value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            LONG    | 9223372036854775807 + k | must be a long from
            INT     | n                       | must be an int
            DECIMAL | none + 1                | works on null
            STRING  | s + none                | works on null
            DECIMAL | MAX(none, 1)            | works on null
            DECIMAL | n % 0                   | divides by zero
            DECIMAL | s * 2                   | needs a number
            DECIMAL | 1e999 * 1e999           | exponent
            DECIMAL | ROUND(n, 999999999)     | can't be rounded
            """)
    void theseExpressionsFail(FieldType type, String expression, String reason) {
        Fault fault = computing(type, expression).fault("{'k':1,'n':2.50,'s':'ab'}");
        assertThat(fault.code()).isEqualTo(Code.COMPUTE_FAILED);
        assertThat(fault.reason()).contains(reason);
    }

    @Test
    void textThatDoublesIsStoppedLongBeforeItFillsTheHeap() {
        TableUnderTest table = computing(FieldType.STRING, "COALESCE(_cacheValue, s) + COALESCE(_cacheValue, s)");
        assertThat(table.fault("{'k':1,'s':'ab'}".repeat(40)).code()).isEqualTo(Code.COMPUTE_FAILED);
    }

    private static TableUnderTest computing(FieldType type, String expression) {
        return new TableUnderTest(Sheet.named("t")
                .key("k", FieldType.INT)
                .data("n", FieldType.DECIMAL)
                .data("none", FieldType.DECIMAL)
                .data("s", FieldType.STRING)
                .data("at", FieldType.TIMESTAMP)
                .computed("result", type, expression));
    }
}
