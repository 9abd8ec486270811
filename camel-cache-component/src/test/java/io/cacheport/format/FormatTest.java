package io.cacheport.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.format.common.Body;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatTest {
    @ParameterizedTest
    @CsvSource({
        "Text/CSV; charset=UTF-8, a.xml, <, CSV",
        "text/tab-separated-values, , {, TSV",
        "application/soap+xml, , sku, XML",
        "application/xml, , {, JSON",
        "text/csv, , [{}], JSON",
        ", a.csv, <?xml?>, XML",
        "application/x-ndjson, a.csv, sku, JSON",
        "application/vnd.ms-excel, in/A.CSV, {, CSV",
        "text/plain; name=a/xml, a.csv.txt, {, JSON",
        ", a.jsonl, sku, JSON",
        ", a.jsonl, <, XML",
        ", , '\ufeff\n <Cache/>', XML",
        ", , sku, JSON",
        ", , '', JSON"
    })
    void contentTypeComesBeforeTheExtensionAndThatBeforeABodyThatIsNotPlainlyOther(
            String type, String file, String body, Format format) {
        assertThat(Format.of(type, file, new Body.Text(body))).isEqualTo(format);
        assertThat(Format.of(type, file, TableFixture.bytes(body.getBytes(UTF_8), null)))
                .isEqualTo(format);
    }
}
