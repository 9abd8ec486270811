package io.cacheport.sheet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sheets that today's rules refuse stand for those that an earlier release took. */
class StoredSheetsTest {
    private static String sheet(String more) {
        return ("{'name':'t','fields':[{'name':'k','type':'int','key':true},{'name':'v','type':'string'" + more + "}")
                .replace('\'', '"');
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ",'retired':true}]",
                ",'ignoreCase':true}]",
                ",'compute':'RETIRED(k)'}]",
                ",'format':'dd/MM'}]",
                "}],'checks':[{'rule':'k >'}]",
                "}],'shards':2,'shardBy':['v']",
                "}],'input':{'zone':'Retired/Zone'}"
            })
    void aStoredSheetOpensThoughARuleRefusesItNow(String more) {
        assertThatThrownBy(() -> Sheet.parse(sheet(more))).isInstanceOf(SheetException.class);

        assertThat(Sheet.stored(sheet(more)).fields()).extracting(Field::name).containsExactly("k", "v");
    }

    @Test
    void itKeepsTheSettingsThatDecideWhatWasStored() {
        Sheet stored = Sheet.stored(
                sheet("}],'version':{'field':'v'},'loader':{'uri':'direct:a','rememberMisses':'P400000D'}"));

        assertThat(stored.versioning().field().name()).isEqualTo("v");
        assertThat(stored.loading().rememberMisses()).isEqualTo(Duration.ofDays(400_000));
    }
}
