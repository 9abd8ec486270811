package io.cacheport.camel;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import io.cacheport.format.json.JsonRows;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;

/** The reply to a message of Java objects: an unmodifiable list of rows. As text, it is the reply in JSON. */
public final class CacheReply extends AbstractList<CacheRow> implements RandomAccess {
    private final Sheet sheet;
    private final List<Row> rows;
    private final List<Fault> faults;

    /** The same rows with their change details, if they come from a feed. */
    private final List<ChangeRow> changes;

    private final int shard;

    private CacheReply(Sheet sheet, List<Row> rows, List<Fault> faults, List<ChangeRow> changes, int shard) {
        this.sheet = sheet;
        this.rows = rows;
        this.faults = faults;
        this.changes = changes;
        this.shard = shard;
    }

    public static CacheReply ofRows(Sheet sheet, List<Row> rows) {
        return new CacheReply(sheet, rows, List.of(), List.of(), 0);
    }

    public static CacheReply ofFaults(Sheet sheet, List<Fault> faults) {
        return new CacheReply(sheet, List.of(), faults, List.of(), 0);
    }

    static CacheReply ofChanges(Sheet sheet, int shard, List<ChangeRow> changes) {
        List<Row> rows = new ArrayList<>(changes.size());
        changes.forEach(change -> rows.add(new Row(rows.size(), change.action(), change.entry())));
        return new CacheReply(sheet, rows, List.of(), changes, shard);
    }

    List<Row> rows() {
        return rows;
    }

    @Override
    public CacheRow get(int position) {
        if (isRejected()) {
            Fault fault = faults.get(position);
            return new CacheRow(fault.index(), Action.REJECTED, Map.of(), List.of(), fault);
        }
        if (!changes.isEmpty()) {
            ChangeRow change = changes.get(position);
            Entry before = change.before();
            return new CacheRow(
                    position,
                    change.action(),
                    change.entry().toMap(sheet),
                    List.of(),
                    null,
                    change.sequence(),
                    before == null ? null : before.toMap(sheet),
                    change.loaded(),
                    change.stamp().time() == 0
                            ? null
                            : Instant.ofEpochMilli(change.stamp().time()),
                    change.stamp().user());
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

    /** Returns the entries of the rows, leaving out misses and clears. */
    public List<Map<String, Object>> entries() {
        return rows.stream()
                .filter(row -> row.action() != Action.MISSED && row.action() != Action.CLEARED)
                .map(row -> row.entry().toMap(sheet))
                .toList();
    }

    /** Streams the reply as one line of JSON in UTF-8, and leaves the stream open. */
    public void writeJson(OutputStream out) throws IOException {
        if (isRejected()) {
            JsonRows.writeFaults(faults, out);
        } else if (!changes.isEmpty()) {
            JsonRows.writeChanges(sheet, shard, changes, out);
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
