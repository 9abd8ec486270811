package io.cacheport.camel.operation;

import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.TopicRecord;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Step;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of a topic that a table follows. Each value is the whole entry, just as a row of any other source is,
 * so its step empties the fields that it lacks.
 *
 * <p>Starting a message costs more than reading a small entry. So a run of values that are JSON objects is read as one
 * message, and only if that has any fault is each read alone.
 */
public final class WholeEntries {
    /** A record as the consumer gave it. Its key and value are text, bytes or deserialised objects. */
    public record Polled(
            int partition,
            long offset,
            @Nullable Object key,
            @Nullable Object value) {}

    private static final int RUN = 256;

    /** A larger value gains nothing from being joined to others. */
    private static final int SMALL_BYTES = 4096;

    private final RecordReader reader;
    private final Sheet sheet;
    private final boolean mayJoin;

    public WholeEntries(RecordReader reader) {
        this.reader = reader;
        this.sheet = reader.sheet();
        this.mayJoin = (reader.format() == null || reader.format() == Format.JSON)
                && reader.options().records() == null;
    }

    /** Returns each record's step or fault, in their order. */
    public List<TopicRecord> read(List<Polled> records) throws IOException {
        List<TopicRecord> read = new ArrayList<>(records.size());
        for (int start = 0; start < records.size(); start += RUN) {
            List<Polled> run = records.subList(start, Math.min(start + RUN, records.size()));
            List<Step> joined = readJoined(run);
            int next = 0;
            for (Polled record : run) {
                Step step = !joined.isEmpty() && isSmallObject(record) ? joined.get(next++) : null;
                List<Integer> lacking = step == null ? List.of() : lacking(step);
                // Whether an entry with no data is a fault depends on its own names, and not on those of its run.
                read.add(
                        step == null
                                        || (!lacking.isEmpty()
                                                && lacking.size()
                                                        == sheet.dataFields().size())
                                ? readAlone(record)
                                : whole(record, step, lacking));
            }
        }
        return read;
    }

    private boolean isSmallObject(Polled record) {
        return mayJoin
                && record.value() instanceof byte[] value
                && value.length > 0
                && value.length <= SMALL_BYTES
                && value[0] == '{'
                && value[value.length - 1] == '}';
    }

    /**
     * Returns a step for each small object of a run, or none at all. JSON allows a closing brace, a line break and an opening
     * brace in a row only between whole objects, so a record that is cut short can't run into the next.
     */
    private List<Step> readJoined(List<Polled> run) throws IOException {
        List<@Nullable Object> keys = new ArrayList<>(run.size());
        StringBuilder json = new StringBuilder();
        for (Polled record : run) {
            if (record.value() instanceof byte[] value && isSmallObject(record)) {
                keys.add(record.key());
                json.append(new String(value, StandardCharsets.UTF_8)).append('\n');
            }
        }
        String text = json.toString();
        if (keys.isEmpty() || text.indexOf('\ufffd') >= 0) {
            return List.of();
        }
        RequestBuilder request = new RequestBuilder(sheet, Intent.REPLACE).keyedBy((entry, lacking) -> {
            Object key = entry.index() < keys.size() ? keys.get(entry.index()) : null;
            if (key != null) {
                new RecordKey(key, reader.mappers()).complete(entry, lacking);
            }
        });
        try {
            List<Step> steps =
                    Format.JSON.open(sheet, new Body.Text(text)).read(request).steps();
            return steps.size() == keys.size() ? steps : List.of();
        } catch (Rejection e) {
            return List.of();
        }
    }

    private TopicRecord readAlone(Polled record) throws IOException {
        Object key = record.key();
        Object value = record.value();
        try {
            if (value == null) {
                Step delete = reader.read(key, null, Intent.PUT).steps().get(0);
                return new TopicRecord(record.partition(), record.offset(), delete, "");
            }
            RequestBuilder request = new RequestBuilder(sheet, Intent.REPLACE);
            List<Step> steps = reader.value(
                            key == null ? request : request.keyedBy(new RecordKey(key, reader.mappers())), value)
                    .steps();
            if (steps.size() != 1) {
                throw request.reject(Fault.Code.MALFORMED, "a value must be one entry, but this has " + steps.size());
            }
            return whole(record, steps.get(0), lacking(steps.get(0)));
        } catch (Rejection e) {
            return new TopicRecord(record.partition(), record.offset(), null, e.complaint());
        }
    }

    private List<Integer> lacking(Step step) {
        List<Integer> lacking = new ArrayList<>(0);
        for (int field = 0, at = 0; field < sheet.fields().size(); field++) {
            long span = step.entry().spanAt(at);
            if (span == Entry.ABSENT) {
                lacking.add(field);
            }
            at = Entry.after(at, span);
        }
        return lacking;
    }

    private static TopicRecord whole(Polled record, Step step, List<Integer> lacking) {
        Step.Write write = (Step.Write) step;
        return new TopicRecord(
                record.partition(), record.offset(), new Step.Write(0, write.entry(), lacking, write.options()), "");
    }
}
