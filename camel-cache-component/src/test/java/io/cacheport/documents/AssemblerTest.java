package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class AssemblerTest {
    @Test
    void textComesBackWhereverItsCharactersAreCut() {
        String text = "aé€😀b😀€é";
        byte[] utf8 = text.getBytes(UTF_8);
        for (int size = 1; size <= utf8.length; size++) {
            Assembler assembler = new Assembler.Text();
            for (int from = 0; from < utf8.length; from += size) {
                assembler.add(Arrays.copyOfRange(utf8, from, Math.min(from + size, utf8.length)));
            }
            assertThat(assembler.whole()).as("chunks of %d bytes", size).isEqualTo(text);
        }
    }
}
