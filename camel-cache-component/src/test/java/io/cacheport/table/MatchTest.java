package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Fault.Code;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatchTest {
    @Test
    void floorFindsTheRateOfADayUntilItsEnd() {
        TableUnderTest rates = new TableUnderTest(Sheet.named("rates")
                .key("day", FieldType.DATE)
                .match(Matching.Kind.FLOOR)
                .until("end")
                .key("currency", FieldType.STRING)
                .data("end", FieldType.DATE));
        rates.put(
                "{'day':'2027-01-04','currency':'USD','end':'2027-01-06'}{'day':'2027-01-08','currency':'USD'}{'day':'2027-01-01','currency':'CHF'}");

        assertThat(rates.input(Stream.of("03", "05", "06", "31")
                        .map(day -> "{'currency':'USD','day':'2027-01-" + day + "'}")
                        .collect(Collectors.joining())))
                .containsExactly(
                        "missed 2027-01-03,USD,-",
                        "found 2027-01-04,USD,2027-01-06",
                        "missed 2027-01-06,USD,-",
                        "found 2027-01-08,USD,-");
        assertThat(rates.delete("{'currency':'USD','day':'2027-01-31'}")).containsExactly("missed 2027-01-31,USD,-");
    }

    @Test
    void aYearsPriceHoldsAgainAfterAWeeksOffer() {
        TableUnderTest prices = new TableUnderTest(Sheet.named("prices")
                .key("day", FieldType.DATE)
                .match(Matching.Kind.FLOOR)
                .until("end")
                .data("end", FieldType.DATE));
        prices.put("{'day':'2027-01-01','end':'2028-01-01'}{'day':'2027-03-01','end':'2027-03-08'}");

        assertThat(prices.input("{'day':'2027-03-07'}{'day':'2027-03-08'}{'day':'2028-01-01'}"))
                .containsExactly("found 2027-03-01,2027-03-08", "found 2027-01-01,2028-01-01", "missed 2028-01-01,-");
    }

    @Test
    void theEndOfARangeIgnoresCaseIfItsStartDoes() {
        TableUnderTest volumes = new TableUnderTest(Sheet.named("volumes")
                .key("word", FieldType.STRING)
                .ignoreCase()
                .match(Matching.Kind.FLOOR)
                .until("end")
                .data("end", FieldType.STRING));
        volumes.put("{'word':'a','end':'M'}{'word':'C','end':'d'}");

        assertThat(volumes.input("{'word':'cat'}{'word':'Dog'}{'word':'mouse'}"))
                .containsExactly("found C,d", "found a,M", "missed mouse,-");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void aLookupFindsTheRangeThatStartsLastAmongThoseThatHoldItsValue(int seed) {
        record Range(int group, int start, Integer end, long expiry) {}
        Random random = new Random(seed);
        Map<List<Integer>, Range> model = new HashMap<>();
        TableUnderTest ranges = new TableUnderTest(Sheet.named("ranges")
                .key("start", FieldType.INT)
                .match(Matching.Kind.FLOOR)
                .until("end")
                .key("group", FieldType.INT)
                .data("end", FieldType.INT));
        for (int round = 0; round < 3000; round++) {
            ranges.now++;
            int group = random.nextInt(3);
            int start = random.nextInt(150);
            String key = "'group':" + group + ",'start':" + start;
            switch (random.nextInt(4)) {
                case 0 -> {
                    ranges.delete("{" + key + "}");
                    model.remove(List.of(group, start));
                }
                case 1 -> ranges.fault("{" + key + ",'end':999}{" + key + ",'end':0,'$if':'absent'}");
                default -> {
                    Integer end = random.nextInt(200) == 0
                            ? null
                            : (Integer) (start + random.nextInt(1 << random.nextInt(7)));
                    int life = 1 + random.nextInt(900);
                    ranges.put("{" + key + ",'end':" + end + ",'$ttl':'" + Duration.ofMillis(life) + "'}");
                    model.put(List.of(group, start), new Range(group, start, end, ranges.now + life));
                }
            }

            ranges.now += 2;
            int value = random.nextInt(160);
            String expected = model.values().stream()
                    .filter(range -> range.group == group && range.expiry > ranges.now)
                    .filter(range -> range.start <= value && (range.end == null || value < range.end))
                    .max(Comparator.comparing(Range::start))
                    .map(range -> "found " + range.start + "," + group + "," + (range.end == null ? "-" : range.end))
                    .orElse("missed " + value + "," + group + ",-");
            assertThat(ranges.input("{'group':" + group + ",'start':" + value + "}"))
                    .containsExactly(expected);
        }
    }

    private static SheetBuilder blocks() {
        return Sheet.named("blocks")
                .key("first", FieldType.IP)
                .match(Matching.Kind.FLOOR)
                .through("last")
                .data("last", FieldType.IP);
    }

    @Test
    void throughHoldsItsOwnEnd() {
        TableUnderTest blocks = new TableUnderTest(blocks());
        blocks.put("{'first':'9.0.0.0','last':'10.0.0.255'}{'first':'10.0.0.7','last':'10.0.0.7'}");

        assertThat(blocks.input("{'first':'10.0.0.7'}{'first':'10.0.0.255'}{'first':'10.0.1.0'}"))
                .containsExactly("found 10.0.0.7,10.0.0.7", "found 9.0.0.0,10.0.0.255", "missed 10.0.1.0,-");
    }

    @Test
    void aRangeThatEndsBeforeItStartsIsRefusedInAWriteAndInANewTable() {
        TableUnderTest blocks = new TableUnderTest(blocks());
        String reason =
                "the range ends before it starts: \"last\" is \"9.0.0.1\" and \"first\" is \"10.0.0.1\"; mend one of them, or leave the end out";

        assertThat(blocks.fault("{'first':'10.0.0.1','last':'9.0.0.1'}"))
                .isEqualTo(new Fault(0, Code.INVALID_VALUE, "last", "blocks, entry 0: " + reason));
        blocks.table.beginStaging();
        assertThatThrownBy(() ->
                        blocks.table.stage(List.of(new StagedEntry(0, 7, Entry.of("10.0.0.1", "9.0.0.1"), 0)), 0))
                .hasMessageContaining("line 7: " + reason);
    }

    @Test
    void aStoredRangeThatEndsBeforeItStartsOpensAndHoldsNothing() {
        TableUnderTest blocks = new TableUnderTest(blocks());
        blocks.table.parts(false).get(TablePart.ENTRIES).restore(Entry.of("10.0.0.1", "9.0.0.1"), new long[0]);
        blocks.table.replay(List.of(new Change(ChangeKind.ADDED, Entry.of("11.0.0.1", "9.0.0.1"), null)), 0);

        assertThat(blocks.all()).hasSize(2);
        assertThat(blocks.input("{'first':'10.0.0.1'}")).containsExactly("missed 10.0.0.1,-");
    }

    @Test
    void aRangeHasOneEnd() {
        assertThatThrownBy(() -> Sheet.named("t")
                        .key("a", FieldType.INT)
                        .match(Matching.Kind.FLOOR)
                        .until("b")
                        .through("b")
                        .data("b", FieldType.INT)
                        .build())
                .hasMessageContaining("fields[0].through can't go with \"until\"");
    }

    @ParameterizedTest
    @CsvSource({
        "TIMESTAMP, week,  2027-01-03T22:59:59Z, 2026-12-27T23:00:00Z",
        "TIMESTAMP, week,  2027-01-03T23:00:00Z, 2027-01-03T23:00:00Z",
        "TIMESTAMP, month, 2027-03-31T21:59:59Z, 2027-02-28T23:00:00Z",
        "TIMESTAMP, month, 2027-03-31T22:00:00Z, 2027-03-31T22:00:00Z",
        "TIMESTAMP, year,  2027-07-01T00:00:00Z, 2026-12-31T23:00:00Z",
        "DATE,      week,  2027-01-03,           2026-12-28",
        "DATE,      month, 2028-02-29,           2028-02-01",
        "DATE,      month, 2027-03-31T22:00:00Z, 2027-04-01",
        "DATE,      year,  31.12.2027,           2027-01-01"
    })
    void aKeyIsCutBackToItsWeekMonthOrYear(FieldType type, String period, String given, String key) {
        TableUnderTest totals = new TableUnderTest(
                Sheet.named("totals").key("at", type).truncate(period).set("input.zone", "Europe/Berlin"));

        assertThat(totals.put("{'at':'" + given + "'}{'at':'" + key + "'}"))
                .containsExactly("added " + key, "updated " + key);
    }

    @Test
    void networkFindsTheNarrowestOfItsOwnFamily() {
        TableUnderTest networks = new TableUnderTest(
                Sheet.named("networks").key("ip", FieldType.IP).match(Matching.Kind.NETWORK));
        networks.put(
                "{'ip':'2001:DB8:0::/32'}{'ip':'10.0.0.0/255.0.0.0'}{'ip':'10.1.0.0/16'}{'ip':'9.0.0.1/32'}{'ip':'::/0'}");

        assertThat(
                        networks.input(
                                "{'ip':'10.1.2.3'}{'ip':'::ffff:10.2.0.1'}{'ip':'2001:db8::7'}{'ip':'fe80::1'}{'ip':'11.0.0.1'}{'ip':'10.0.0.0/7'}"))
                .containsExactly(
                        "found 10.1.0.0/16",
                        "found 10.0.0.0/8",
                        "found 2001:db8::/32",
                        "found ::/0",
                        "missed 11.0.0.1",
                        "missed 10.0.0.0/7");
        assertThat(networks.all()).containsExactly("9.0.0.1", "10.0.0.0/8", "10.1.0.0/16", "::/0", "2001:db8::/32");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost",
                "10.1",
                "010.0.0.1",
                "0x7f.0.0.1",
                "10.0.0.*",
                "10.0.0.1-9",
                "10.0.0.0/33",
                "10.0.0.5/8",
                "10.0.0.0/255.0.255.0",
                "fe80::1%eth0",
                "/8",
                "1.2.3.4:80"
            })
    void whatIsNoPlainAddressIsRefused(String text) {
        TableUnderTest addresses = new TableUnderTest(Sheet.named("addresses").key("ip", FieldType.IP));

        assertThat(addresses.fault("{'ip':'" + text + "'}").code()).isEqualTo(Code.INVALID_VALUE);
    }

    @Test
    void aTimestampKeyIsCutBackToItsPeriodInTheSheetsZone() {
        TableUnderTest days = new TableUnderTest(Sheet.named("days")
                .key("at", FieldType.TIMESTAMP)
                .truncate("day")
                .set("input.zone", "Asia/Kolkata"));

        assertThat(days.put("{'at':'2027-01-31T18:29:59Z'}{'at':'2027-01-31 00:00:01'}{'at':'2027-01-31T18:30:00Z'}"))
                .containsExactly(
                        "added 2027-01-30T18:30:00Z", "updated 2027-01-30T18:30:00Z", "added 2027-01-31T18:30:00Z");
    }

    @Test
    void aCheckGivesItsOwnMessageAndUndoesTheWholeMessage() {
        TableUnderTest stock = new TableUnderTest(Sheet.named("stock")
                .key("sku", FieldType.STRING)
                .data("change", FieldType.INT)
                .computed("onHand", FieldType.INT, "COALESCE(_cacheValue, 0) + change")
                .check("onHand >= 0", "out of stock"));

        assertThat(stock.fault("{'sku':'a','change':1}{'sku':'a','change':-2}"))
                .isEqualTo(new Fault(1, Code.CHECK_FAILED, null, "stock, entry 1: out of stock"));
        assertThat(stock.all()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
{'$where':{'stock':1}}                           | has no index
{'$where':{'sku':'A'}}                           | is a key field
{'$where':{}}                                    | needs a value
{'$where':{'price':1},'stock':1}                 | must give no data
{'sku':'A','region':'EU','$ttl':'PT1S'}          | is for a write
{'sku':'A','region':'EU','stock':1,'$ttl':30}    | ISO-8601
{'sku':'A','region':'EU','stock':1,'$if':'new'}  | absent, present
{'sku':'A','$if':'present'}                      | with the full key
""")
    void aControlThatMeansNothingWhereItStandsIsRefused(String json, String reason) {
        TableUnderTest prices = new TableUnderTest(Sheet.named("prices")
                .key("sku", FieldType.STRING)
                .key("region", FieldType.STRING)
                .data("price", FieldType.DECIMAL)
                .index()
                .data("stock", FieldType.INT));

        assertThat(prices.fault(json).reason()).contains(reason);
    }
}
