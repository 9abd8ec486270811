package io.cacheport.table;

import static io.cacheport.table.Messages.pairs;
import static io.cacheport.table.Messages.prices;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.request.Intent;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
    private final TableUnderTest prices = new TableUnderTest(prices());

    @Test
    void entriesTakeEffectInOrder() {
        assertThat(new TableUnderTest(pairs()).input("[{'k':1,'v':'a'},{'k':1,'v':'b'},{'k':1},{'k':2}]"))
                .containsExactly("added 1,a", "updated 1,b", "found 1,b", "missed 2,-");
    }

    @Test
    void updateKeepsFieldsItLeavesOut() {
        prices.input("{'sku':'A','region':'EU','price':9.50,'stock':3}");
        assertThat(prices.input("{'sku':'A','region':'EU','stock':2,'price':null}"))
                .containsExactly("updated A,EU,9.50,2");
    }

    @Test
    void replaceDropsFieldsItLeavesOut() {
        TableUnderTest replacing = new TableUnderTest(prices().update(Sheet.Update.REPLACE));
        replacing.input("{'sku':'A','region':'EU','price':9.50,'stock':3}");
        assertThat(replacing.input("{'sku':'A','region':'EU','stock':2}")).containsExactly("updated A,EU,-,2");
    }

    @Test
    void unsetIsAWriteThatDropsFields() {
        prices.input("{'sku':'A','region':'EU','price':9.50,'stock':3}");
        assertThat(prices.input("{'sku':'A','region':'EU','$unset':['Price']}")).containsExactly("updated A,EU,-,3");
    }

    @Test
    void keyFieldsNeverRunTogether() {
        prices.input("{'sku':'ab','region':'c','stock':1}{'sku':'a','region':'bc','stock':2}"
                + "{'sku':'a:b','region':'c','stock':3}{'sku':'a','region':'b:c','stock':4}");
        assertThat(prices.all()).containsExactly("a,b:c,-,4", "a,bc,-,2", "a:b,c,-,3", "ab,c,-,1");
    }

    @Test
    void namesMatchInAnyOrderCaseAndSpacing() {
        prices.input("{'sku':'A','region':'EU','stock':1}");
        assertThat(prices.input("{' Region ':'EU','SKU':'A'}")).containsExactly("found A,EU,-,1");
    }

    @Test
    void aPartialKeyIsTextAndNeverAQuery() {
        prices.input("{'sku':'O`Neil','region':'EU','stock':1}{'sku':'x` OR `1`=`1','region':'EU','stock':2}"
                + "{'sku':'x','region':'EU','stock':3}{'sku':'%','region':'EU','stock':4}");
        assertThat(prices.input("{'sku':'O`Neil'}")).containsExactly("found O'Neil,EU,-,1");
        assertThat(prices.input("{'sku':'x` OR `1`=`1'}")).containsExactly("found x' OR '1'='1,EU,-,2");
        assertThat(prices.input("{'sku':'%'}")).containsExactly("found %,EU,-,4");
    }

    @Test
    void dataSentWithAPartialKeyIsIgnoredAndSaidToBe() {
        prices.input("{'sku':'A','region':'EU','price':1}");
        assertThat(prices.input("{'sku':'A','price':2}{'sku':'B','price':2}"))
                .containsExactly("found A,EU,1,- [price]", "missed B,-,-,- [price]");
    }

    @Test
    void theLookupPortNeverWrites() {
        assertThat(prices.send(Intent.LOOKUP, "{'sku':'A','region':'EU','price':1}"))
                .containsExactly("missed A,EU,-,-");
        assertThat(prices.all()).isEmpty();
    }

    @Test
    void deletingByPartOfAKeyNeedsMatch() {
        prices.input(
                "{'sku':'A','region':'US','stock':1}{'sku':'A','region':'EU','stock':2}{'sku':'B','region':'EU','stock':3}");
        for (String second :
                List.of("{}", "{'sku':'A'}", "{'$match':true}", "{'sku':'A','region':null,'$match':false}")) {
            assertThat(prices.faults(Intent.DELETE, "{'sku':'B','region':'EU'}" + second))
                    .extracting(Fault::index, Fault::code)
                    .containsExactly(tuple(1, Code.MISSING_KEY));
        }
        assertThat(prices.delete("{'sku':'A','$match':true}")).containsExactly("deleted A,EU,-,2", "deleted A,US,-,1");
        assertThat(prices.delete("{'$all':true}")).containsExactly("deleted B,EU,-,3");
        assertThat(prices.delete("{'$all':true}")).isEmpty();
    }

    @Test
    void aMisspeltFieldIsNoLookup() {
        Fault fault = prices.fault("{'sku':'A','region':'EU','prise':3}");
        assertThat(fault.code()).isEqualTo(Code.UNKNOWN_FIELD);
        assertThat(fault.field()).isEqualTo("prise");
        assertThat(fault.reason()).contains("\"prise\"", "did you mean \"price\"?");
    }

    @Test
    void falseZeroAndEmptyTextAreData() {
        TableUnderTest table =
                new TableUnderTest(pairs().data("flag", FieldType.BOOLEAN).data("n", FieldType.INT));
        assertThat(table.input("{'k':1,'v':''}{'k':2,'flag':false}{'k':3,'n':0}{'k':4,'n':'','flag':''}"))
                .containsExactly("added 1,,-,-", "added 2,-,false,-", "added 3,-,-,0", "missed 4,-,-,-");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'price':1}                                              | MISSING_KEY   | sku
            {'sku':' ','region':'EU'}                                | INVALID_VALUE | sku
            {'sku':'A','region':'EU','stock':12.5}                   | INVALID_VALUE | stock
            {'sku':'A','region':'EU','stock':2147483648}             | INVALID_VALUE | stock
            {'sku':'A','region':'EU','stock':[1]}                    | INVALID_VALUE | stock
            {'sku':'A','region':'EU','stock':1,'Stock':null}         | INVALID_VALUE | stock
            {'sku':'A','region':'EU','stock':1,'$unset':['stock']}   | INVALID_VALUE | stock
            {'sku':'A','region':'EU','$unset':['sku']}               | INVALID_VALUE | sku
            {'sku':'A','region':'EU','$unset':'stock'}               | INVALID_VALUE | $unset
            {'sku':'A','$all':true}                                  | INVALID_VALUE | $all
            {'sku':'A','$mach':true}                                 | UNKNOWN_FIELD | $mach
            {'sku':'A','region':'EU','price':1e1001}                 | TOO_LARGE     | price
            {'sku':'\\ud800','region':'EU'}                          | INVALID_VALUE | sku
            """)
    void aFaultNamesItsEntryAndField(String entry, Code code, String field) {
        assertThat(prices.faults(Intent.INPUT, "{'sku':'Z','region':'EU','stock':1}" + entry))
                .extracting(Fault::index, Fault::code, Fault::field)
                .containsExactly(tuple(1, code, field));
        assertThat(prices.all()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "-0, 0",
        "007, 7",
        "-1, -1",
        "-0.0, 0.0",
        "0.50, 0.50",
        "-0.5, -0.5",
        "00.5, 0.5",
        "5., 5",
        ".5, 0.5",
        "+5, 5"
    })
    void aNumberIsStoredInOneSpelling(String given, String stored) {
        assertThat(prices.input("{'sku':'A','region':'EU','price':'" + given + "'}"))
                .containsExactly("added A,EU," + stored + ",-");
    }

    @Test
    void aRejectionListsTheFirstHundredFaults() {
        assertThat(prices.faults(Intent.INPUT, "{}".repeat(150)))
                .extracting(Fault::index)
                .containsExactlyElementsOf(IntStream.range(0, 100).boxed().toList());
    }

    @Test
    void aKeyFieldHoldsFourKibibytesOfUtf8() {
        assertThat(prices.input("{'sku':'" + "é".repeat(2048) + "'}")).hasSize(1);
        assertThat(prices.fault("{'sku':'" + "é".repeat(2048) + "x'}").code()).isEqualTo(Code.TOO_LARGE);
    }

    @Test
    void aReplyOfOverAMillionRowsIsRefusedAndItsWritesUndone() {
        TableUnderTest table = new TableUnderTest(prices());
        table.input(IntStream.range(0, 1000)
                .mapToObj(i -> "{'sku':'A','region':'" + i + "','stock':1}")
                .collect(Collectors.joining()));
        assertThat(table.fault("{'sku':'B','region':'EU','stock':1}" + "{'sku':'A'}".repeat(1000))
                        .code())
                .isEqualTo(Code.TOO_LARGE);
        assertThat(table.table.size(0)).isEqualTo(1000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INT       | 42                     | '42'
            INT       | 42                     | 42.0
            LONG      | 4200                   | ' +42e2'
            DECIMAL   | 2.5                    | 2.50
            DECIMAL   | 100                    | 1.000e2
            DECIMAL   | 0                      | -0.00
            DOUBLE    | 0                      | -0.0
            FLOAT     | 0.1                    | '0.10'
            BOOLEAN   | true                   | 'TRUE'
            STRING    | '1.50'                 | 1.50
            DATE      | '2027-01-31'           | '31 Jan 2027'
            TIMESTAMP | '2027-01-31T09:00:00Z' | '2027-01-31T10:00:00.000+01:00'
            """)
    void keysCompareByValue(FieldType type, String one, String other) {
        TableUnderTest table = new TableUnderTest(
                Sheet.named("t").key("k", type).key("part", FieldType.INT).data("v", FieldType.INT));
        assertThat(table.input("{'k':" + one + ",'part':1,'v':1}{'k':" + other + ",'part':1,'v':2}{'k':" + one + "}"))
                .extracting(row -> row.substring(0, row.indexOf(' ')))
                .containsExactly("added", "updated", "found");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LONG      | -100 -20 -3 0 2 10 100
            DECIMAL   | -10.5 -10.25 -10 -0.5 0 0.05 0.50 2 2.01 10.0 100
            DOUBLE    | -1.0E10 -2.5 0.0 1.0E-5 3.0 20.0 1.0E10
            STRING    | 10 2 B a ab é ｱ 😀
            BOOLEAN   | false true
            DATE      | 0999-12-31 2027-01-31 2027-02-01
            TIMESTAMP | 2027-01-31T09:00:00Z 2027-01-31T09:00:00.000500Z 2027-01-31T09:00:00.500Z 2027-01-31T09:00:01Z
            """)
    void matchesComeInAscendingKeyOrder(FieldType type, String ascending) {
        TableUnderTest table =
                new TableUnderTest(Sheet.named("t").key("k", type).data("v", FieldType.INT));
        List<String> keys = List.of(ascending.split(" "));
        for (int i = keys.size() - 1; i >= 0; i--) {
            table.input("{'k':'" + keys.get(i) + "','v':1}");
        }
        assertThat(table.all())
                .containsExactlyElementsOf(keys.stream().map(key -> key + ",1").toList());
    }
}
