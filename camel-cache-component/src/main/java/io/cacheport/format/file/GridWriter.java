package io.cacheport.format.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.format.common.Body;
import io.cacheport.memory.Spool;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Writes the text of a {@link Body.Grid}. */
final class GridWriter {
    private final OutputStream out;
    private final Unpacking how;
    private long size;
    private int lines;

    GridWriter(Spool spool, Unpacking how) {
        this.out = new BufferedOutputStream(spool.output(), 64 << 10);
        this.how = how;
    }

    /** Writes a row on the line of its number, from 1, so that a fault names the place that the file's user sees. */
    void row(int number, List<String> cells) throws IOException {
        for (; lines < number - 1; lines++) {
            out.write('\n');
        }
        for (int column = 0; column < cells.size(); column++) {
            String cell = cells.get(column);
            if (!Text.isWhole(cell) || !Body.Grid.canHold(cell)) {
                throw ValueException.invalid("has a code that is no character in line " + number + "; take it out");
            }
            // One shared string may fill any number of cells, so the rows can be far larger than their workbook.
            byte[] text = ((column == 0 ? "\"" : ",\"")
                            + Body.Grid.onOneLine(cell).replace("\"", "\"\"")
                            + '"')
                    .getBytes(UTF_8);
            size += text.length;
            how.checkSize(size);
            out.write(text);
        }
        out.write('\n');
        lines++;
    }

    void finish() throws IOException {
        out.flush();
    }
}
