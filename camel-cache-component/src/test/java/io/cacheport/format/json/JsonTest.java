package io.cacheport.format.json;

import static io.cacheport.format.TableFixture.fault;
import static io.cacheport.format.TableFixture.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.format.Format;
import io.cacheport.format.TableFixture;
import io.cacheport.format.common.Body;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.request.Intent;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    private final TableFixture table = new TableFixture(TableFixture.TYPES);

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "``|line 1, column 1",
                "`{'id':1}\n{'id':}`|line 2, column 7",
                "[{'id':1}|line 1, column 10",
                "[{'id':1}] {}|line 1, column 12",
                "[{'id':1}, 5]|line 1, column 12"
            })
    void malformedNamesLineAndColumn(String message, String place) {
        Fault fault = fault(() -> table.ask(message));
        assertThat(fault.code()).isEqualTo(Code.MALFORMED);
        assertThat(fault.index()).isNull();
        assertThat(fault.reason()).contains(place);
    }

    @Test
    void unlabelledCsvIsToldHowToSayWhatItIs() {
        assertThat(fault(() -> table.ask("id,text\n1,a")).reason()).contains("text/csv");
    }

    @Test
    void bytesAreReadInTheDeclaredCharsetAndNoOther() throws IOException {
        byte[] latin = json("{'id':1,\r\n'text':'é'}").getBytes(ISO_8859_1);
        Fault fault = fault(() -> table.send(Format.JSON, Intent.INPUT, TableFixture.bytes(latin, null)));
        assertThat(fault.code()).isEqualTo(Code.MALFORMED);
        assertThat(fault.reason())
                .contains("line 2, column 9", "UTF-8", "content type", "--charset", "CamelCharsetName");

        table.send(Format.JSON, Intent.INPUT, TableFixture.bytes(latin, ISO_8859_1));
        table.send(
                Format.JSON,
                Intent.INPUT,
                TableFixture.bytes(json("\ufeff{'id':2,'text':'é'}").getBytes(UTF_8), null));
        assertThat(table.entries()).isEqualTo("{'id':1,'text':'é'} {'id':2,'text':'é'}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'$all':false,'$ALL':true", "'$match':true,'$match':true", "'$unset':[],'$unset':['text']"})
    void controlMemberGivenTwiceIsInvalid(String members) {
        Fault fault = fault(() -> table.ask("{'id':1," + members + "}"));
        assertThat(fault.code()).isEqualTo(Code.INVALID_VALUE);
        assertThat(fault.reason()).contains("twice");
    }

    @Test
    void unknownNameGoesBackShortAndWhole() {
        Fault enormous = fault(() -> table.ask("{'id':1,'" + "x".repeat(200_000) + "':1}"));
        assertThat(enormous.code()).isEqualTo(Code.UNKNOWN_FIELD);
        assertThat(enormous.field()).hasSizeLessThan(100);

        assertThat(fault(() -> table.ask("[{'id':1,'a\\ud800':1}]")).code()).isEqualTo(Code.UNKNOWN_FIELD);
        Fault half = fault(() -> table.ask("{'id':1,'a\ud800':1}"));
        assertThat(half.code()).isEqualTo(Code.UNKNOWN_FIELD);
        assertThat(half.field()).isEqualTo("a\\ud800");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'text':%s", "'tags':%s", "'tags':{'a':[%s]}", "'amount':%s", "'count':%s"})
    void numberPastTheLimitsIsTooLargeWhereverItIs(String member) {
        for (String number : new String[] {"7".repeat(1001), "7".repeat(5000), "1e1001", "1e-99999999999"}) {
            assertThat(fault(() -> table.ask("{'id':1," + member.formatted(number) + "}"))
                            .code())
                    .isEqualTo(Code.TOO_LARGE);
        }
    }

    @Test
    void numberWithinTheLimitsIsKeptAsTyped() throws IOException {
        String entry = "{'id':1,'text':%s,'tags':[1.50e2,-0," + "7".repeat(1000) + "]}";
        table.ask(entry.formatted("1.50E3"));
        assertThat(table.entries()).isEqualTo(entry.formatted("'1.50E3'"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "{'id':1,'tags':%s}", "{'id':1,'text':%s}", "{'other':%s}", "{'$unset':%s}"})
    void nestingPastAHundredIsTooLargeAnywhere(String message) {
        assertThat(fault(() -> table.ask(message.formatted("[".repeat(101) + "]".repeat(101))))
                        .code())
                .isEqualTo(Code.TOO_LARGE);
    }

    @Test
    void enrichChangesNothingButTheCachedData() throws IOException {
        table.ask("{'id':1,'text':'a\\nb','amount':9.50,'tags':{'x':[1]}}");
        String records = """
                [ {'n': 1.10e0, 'AMOUNT': 'old' , 'id': '1', 'count': 7, '$all': '\\u00e9' },
                  {'id': 2, 'amount': 1.0}, {'id': null}, {} ]
                """;
        assertThat(table.send(Format.JSON, Intent.ENRICH, json(records))).isEqualTo(json("""
                [ {'n': 1.10e0, 'AMOUNT': 9.50 , 'id': '1', 'count': 7, '$all': '\\u00e9','text':'a\\nb','tags':{'x':[1]} },
                  {'id': 2, 'amount': 1.0}, {'id': null}, {} ]
                """));
    }

    @Test
    void enrichKeepsJsonLinesOfAnyLength() throws IOException {
        table.ask("{'id':1,'tags':9.50}");
        String[] values = {"null", "true", "-1.50e3", "12345", "0", "'é\\\\'", "[1,{'id':1}]", "{}"};
        Random random = new Random(1);
        StringBuilder sent = new StringBuilder();
        StringBuilder expected = new StringBuilder();
        for (int i = 0; i < 20_000; i++) {
            String start = "{'id':1," + " ".repeat(random.nextInt(5));
            String value = values[random.nextInt(values.length)];
            boolean present = random.nextBoolean();
            sent.append(start + (present ? "'tags': " : "'other': ") + value + "}\r\n");
            expected.append(start + (present ? "'tags': 9.50" : "'other': " + value + ",'tags':9.50") + "}\r\n");
        }
        Body body = TableFixture.bytes(json("\ufeff" + sent).getBytes(UTF_8), null);
        assertThat(table.send(Format.JSON, Intent.ENRICH, body).split("\n"))
                .isEqualTo(json(expected.toString()).split("\n"));
    }
}
