package io.cacheport.format.json;

import static io.cacheport.format.TableFixture.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.format.Format;
import io.cacheport.format.TableFixture;
import java.io.IOException;
import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonRowsTest {
    @ParameterizedTest
    @CsvSource({"1, 10", "3000, 10", "20000, 10", "1, 300000", "2, 300000", "3, 100000"})
    void aReplyIsTheSameTextWhereverItIsCutIntoPieces(int entries, int repeats) throws IOException {
        String text = "\u0436\\n\ud83d\ude00\\u0001".repeat(repeats);
        StringJoiner sent = new StringJoiner("\n");
        StringJoiner expected = new StringJoiner(",", "[", "]");
        for (int id = 0; id < entries; id++) {
            String entry = json("{'id':" + id + ",'text':'" + text + "'}");
            sent.add(entry);
            expected.add(json("{'index':" + id + ",'action':'added','entry':") + entry + "}");
        }
        String reply = new TableFixture(TableFixture.TYPES).send(Format.JSON, sent.toString());
        assertThat(reply).isEqualTo(expected.toString());
    }
}
