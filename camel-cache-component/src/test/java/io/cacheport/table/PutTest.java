package io.cacheport.table;

import static io.cacheport.table.Messages.pairs;
import static io.cacheport.table.Messages.prices;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.request.Intent;
import io.cacheport.value.Words;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PutTest {
    private final TableUnderTest prices = new TableUnderTest(prices());

    private static Fault fault(TableUnderTest table, String json) {
        return table.faults(Intent.PUT, json).get(0);
    }

    @Test
    void aNullDropsTheStoredValueAndAnAbsentFieldKeepsIt() {
        prices.put("{'sku':'A','region':'EU','price':1,'stock':2}");

        assertThat(prices.put("{'sku':'A','region':'EU','price':null}")).containsExactly("updated A,EU,-,2");
        assertThat(prices.put("{'sku':'A','region':'EU','stock':''}")).containsExactly("updated A,EU,-,-");
    }

    @Test
    void aKeyAloneIsStoredAndPartOfOneIsRefused() {
        assertThat(prices.put("{'sku':'A','region':'EU'}")).containsExactly("added A,EU,-,-");
        assertThat(fault(prices, "{'sku':'A','price':1}").code()).isEqualTo(Code.MISSING_KEY);
        assertThat(fault(prices, "{'data':[]}").reason()).contains("\"from\"", "\"records\"");
    }

    @Test
    void anEntryThatSaysSoIsDeletedOnPutAlone() {
        assertThat(
                        prices.put(
                                "{'sku':'A','region':'EU'}{'sku':'A','region':'EU','price':1,'$delete':true}{'sku':'B','region':'EU','$delete':false}"))
                .containsExactly("added A,EU,-,-", "deleted A,EU,-,-", "added B,EU,-,-");
        assertThat(prices.fault("{'sku':'B','region':'EU','$delete':true}").reason())
                .contains("is for the put port");
        assertThat(fault(prices, "{'sku':'B','region':'EU','$delet':true}").reason())
                .contains("did you mean \"$delete\"");
    }

    @Test
    void aComputedFieldCanNotBeGiven() {
        TableUnderTest totals = new TableUnderTest(Messages.totals());

        assertThat(totals.put("{'account':'a','amount':2,'total':null}")).containsExactly("added a,2,2");
        assertThat(fault(totals, "{'account':'a','total':0}"))
                .extracting(Fault::code, Fault::field)
                .containsExactly(Code.INVALID_VALUE, "total");
    }

    @Test
    void anEntryWithAConditionMayRestoreATotalAndSoMoveItToAnotherKey() {
        TableUnderTest totals = new TableUnderTest(Messages.totals());
        totals.put("{'account':'a','amount':2}{'account':'a','amount':3}");
        String move =
                "{'account':'a','$delete':true,'$if':{'total':5}}{'account':'b','amount':3,'total':5,'$if':'absent'}";

        assertThat(totals.put(move)).containsExactly("deleted a,3,5", "added b,3,5");
        assertThat(fault(totals, move).code()).isEqualTo(Code.CONFLICT);
        assertThat(totals.put("{'account':'b','amount':1,'$if':'present'}")).containsExactly("updated b,1,6");
    }

    @Test
    void otherMembersArePassedOverUnlessOneLooksLikeAFieldThatTheEntryLacks() {
        assertThat(prices.put("{'sku':'A','region':'EU','__deleted':'false','$id':{'a':[1]},'prise':2,'price':1}"))
                .containsExactly("added A,EU,1,-");
        assertThat(fault(prices, "{'sku':'A','region':'EU','prise':2}").reason())
                .contains("did you mean \"price\"?", "input.otherFields");

        TableUnderTest lenient = new TableUnderTest(prices().set("input.otherFields", "ignore"));
        assertThat(lenient.input("{'sku':'A','region':'EU','prise':2,'stock':1}"))
                .containsExactly("added A,EU,-,1");
    }

    @ParameterizedTest
    @CsvSource({
        "prise, price, true",
        "pirce, price, true",
        "prices, price, true",
        "unit_price, unitPrice, true",
        "JPY, GBP, false",
        "ip, id, false",
        "alpha3, alpha2, false",
        "priceless, price, false"
    })
    void aNearMissIsOneSlip(String typed, String name, boolean isNear) {
        assertThat(Words.isNearMiss(typed, name)).isEqualTo(isNear);
    }

    @Test
    void aNameThatIsNoSlipGetsNoGuess() {
        assertThat(prices.fault("{'sku':'A','JPY':1}").reason())
                .doesNotContain("did you mean")
                .contains("put", "input.otherFields");
    }

    @Test
    void theExactNameWinsOverOneInAnotherCaseWhereverItStands() {
        assertThat(
                        prices.put(
                                "{'sku':'A','region':'EU','Stock':'many','stock':2}{'sku':'B','region':'EU','stock':3,'STOCK':null}"))
                .containsExactly("added A,EU,-,2", "added B,EU,-,3");
    }

    @Test
    void aFieldComesFromAnotherNameOrFromItsOwn() {
        TableUnderTest rates = new TableUnderTest(Sheet.named("rates")
                .key("id", FieldType.INT)
                .from("_id")
                .data("rate", FieldType.DECIMAL)
                .from("Exchange rate"));

        assertThat(rates.input("{'id':9,'_id':1,'exchange rate':1.5}{'id':2,'rate':2}"))
                .containsExactly("added 1,1.5", "added 2,2");
    }

    @Test
    void aKeyThatIgnoresCaseIsKeptAsFirstWritten() {
        TableUnderTest hosts = new TableUnderTest(Sheet.named("hosts")
                .key("host", FieldType.STRING)
                .ignoreCase()
                .key("n", FieldType.INT)
                .data("owner", FieldType.STRING));

        assertThat(hosts.input("{'host':'Über','n':1,'owner':'a'}{'host':'üBER','n':1,'owner':'b'}{'host':'ÜBER'}"))
                .containsExactly("added Über,1,a", "updated Über,1,b", "found Über,1,b");
    }

    @Test
    void aListHasKeysAloneAndTakesItsOwnExportBack() {
        TableUnderTest blocked = new TableUnderTest(Sheet.named("blocked").key("id", FieldType.INT));

        assertThat(blocked.put("{'id':1,'reason':null}")).containsExactly("added 1");
        assertThat(blocked.input("{'id':1}{'id':2}{'id':3,'$unset':[]}"))
                .containsExactly("found 1", "missed 2", "added 3");
    }

    private static SheetBuilder versioned() {
        return pairs().data("lsn", FieldType.LONG).version("lsn");
    }

    @Test
    void aChangeThatComesLateOrTwiceIsStale() {
        TableUnderTest feed = new TableUnderTest(versioned());

        assertThat(
                        feed.put(
                                "{'k':1,'v':'b','lsn':10}{'k':1,'v':'a','lsn':9}{'k':1,'v':'c','lsn':10}{'k':1,'lsn':10,'$delete':true}"))
                .containsExactly("added 1,b,10", "stale 1,b,10", "stale 1,b,10", "stale 1,b,10");
        assertThat(feed.fault("{'k':1,'v':'d'}").code()).isEqualTo(Code.MISSING_DATA);
    }

    @Test
    void aDeleteIsRememberedForAWhileEvenIfItCameBeforeItsEntry() {
        TableUnderTest feed = new TableUnderTest(versioned());

        assertThat(feed.delete("{'k':1,'lsn':10}")).containsExactly("missed 1,-,-");
        feed.now = Duration.ofMinutes(59).toMillis();
        assertThat(feed.put("{'k':1,'v':'a','lsn':9}")).containsExactly("stale 1,-,-");
        feed.now = Duration.ofHours(1).toMillis();
        assertThat(feed.put("{'k':1,'v':'a','lsn':9}")).containsExactly("added 1,a,9");
    }
}
