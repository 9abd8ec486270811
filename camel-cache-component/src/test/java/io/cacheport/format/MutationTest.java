package io.cacheport.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A short run of what the {@code fuzz} profile does at length. Bytes are held as Latin-1 text, to cut and join them. */
class MutationTest {
    private static final int RUNS = Integer.getInteger("mutations", 9000);
    private static final List<String> SCRAPS = Stream.of(
                    "\"",
                    ",",
                    ";",
                    "\t",
                    "\n",
                    "\r",
                    " ",
                    "{",
                    "}",
                    "[",
                    "]",
                    "<",
                    ">",
                    "/>",
                    "&",
                    ":",
                    "\\",
                    "(",
                    ")",
                    "\0",
                    "\ufeff",
                    "\uffff",
                    "😀",
                    "\\ud800",
                    "&#1;",
                    "&#xd800;",
                    "<!DOCTYPE a>",
                    "<![CDATA[",
                    "null",
                    "-",
                    ".",
                    "0",
                    "e999",
                    "e99999999999",
                    "9".repeat(30),
                    "$all",
                    " xmlns:x='y'",
                    " xmlns=''",
                    "_x0000_")
            .map(scrap -> new String(scrap.getBytes(UTF_8), ISO_8859_1))
            .toList();

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anyBytesGiveAReplyOrARejection() {
        Random random = new Random(Long.getLong("seed", 1));
        List<byte[]> seeds = FuzzTarget.seeds();
        for (int run = 0; run < RUNS; run++) {
            StringBuilder input = new StringBuilder(new String(seeds.get(run % seeds.size()), ISO_8859_1));
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                mutate(input, random);
            }
            assertThatCode(() -> FuzzTarget.fuzzerTestOneInput(input.toString().getBytes(ISO_8859_1)))
                    .as(() -> "reader " + (int) input.charAt(0) + " on " + input.substring(1))
                    .doesNotThrowAnyException();
        }
    }

    private static void mutate(StringBuilder input, Random random) {
        int from = 1 + random.nextInt(input.length());
        int to = Math.min(input.length(), from + random.nextInt(12));
        switch (random.nextInt(8)) {
            case 0 -> input.insert(from, (char) random.nextInt(256));
            case 1 -> input.setLength(from);
            case 2, 3 -> input.delete(from, to);
            case 4 -> input.insert(from, input.substring(from, to).repeat(random.nextBoolean() ? 1 : 120));
            default -> input.insert(from, SCRAPS.get(random.nextInt(SCRAPS.size())));
        }
    }
}
