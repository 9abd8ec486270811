package io.cacheport.camel;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import io.cacheport.format.json.JsonRows;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;

/** The reply to a message of Java objects: an unmodifiable list of rows. As text, it is the reply in JSON. */
public final class CacheReply extends AbstractList<CacheRow> implements RandomAccess {
    private final Sheet sheet;
    private final List<Row> rows;
    private final List<Fault> faults;

    CacheReply(Sheet sheet, List<Row> rows, List<Fault> faults) {
        this.sheet = sheet;
        this.rows = rows;
        this.faults = faults;
    }

    @Override
    public CacheRow get(int position) {
        if (isRejected()) {
            Fault fault = faults.get(position);
            return new CacheRow(fault.index(), Action.REJECTED, Map.of(), List.of(), fault);
        }
        Row row = rows.get(position);
        return new CacheRow(row.index(), row.action(), row.entry().toMap(sheet), row.ignored(), null);
    }

    @Override
    public int size() {
        return rows.size() + faults.size();
    }

    /** Whether the message was rejected. If so, every row is a fault. */
    public boolean isRejected() {
        return !faults.isEmpty();
    }

    /** Returns the entries of the rows that are no miss. */
    public List<Map<String, Object>> entries() {
        return rows.stream()
                .filter(row -> row.action() != Action.MISSED)
                .map(row -> row.entry().toMap(sheet))
                .toList();
    }

    /** Streams the reply as one line of JSON in UTF-8, and leaves the stream open. */
    public void writeJson(OutputStream out) throws IOException {
        if (isRejected()) {
            JsonRows.writeFaults(faults, out);
        } else {
            JsonRows.write(sheet, rows, out);
        }
    }

    /** Returns the reply in JSON. */
    @JsonValue
    @JsonRawValue
    @Override
    public String toString() {
        try {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            writeJson(out);
            return out.toString(StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
