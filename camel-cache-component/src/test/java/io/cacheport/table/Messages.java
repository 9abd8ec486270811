package io.cacheport.table;

import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Requests and rows in a form short enough to read in a test. */
public final class Messages {
    private Messages() {}

    public static SheetBuilder prices() {
        return Sheet.named("prices")
                .key("sku", FieldType.STRING)
                .key("region", FieldType.STRING)
                .data("price", FieldType.DECIMAL)
                .data("stock", FieldType.INT);
    }

    public static SheetBuilder pairs() {
        return Sheet.named("pairs").key("k", FieldType.INT).data("v", FieldType.STRING);
    }

    public static SheetBuilder totals() {
        return Sheet.named("totals")
                .key("account", FieldType.STRING)
                .data("amount", FieldType.DECIMAL)
                .computed("total", FieldType.DECIMAL, "COALESCE(_cacheValue, 0) + amount");
    }

    /** Reads JSON in which {@code '} stands for a double quote, and {@code `} for a single one. */
    public static Request request(Sheet sheet, Intent intent, String json) {
        try {
            return Format.JSON
                    .open(sheet, new Body.Text(json.replace('\'', '"').replace('`', '\'')))
                    .read(new RequestBuilder(sheet, intent));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Shows each row as {@code found A,EU,9.50,-}, with a dash for no value. */
    public static List<String> show(Sheet sheet, List<Row> rows) {
        return rows.stream()
                .map(row -> row.action() + " " + show(sheet, row.entry())
                        + (row.ignored().isEmpty() ? "" : " " + row.ignored()))
                .toList();
    }

    public static String show(Sheet sheet, Entry entry) {
        return Arrays.stream(entry.texts(sheet.fields().size()))
                .map(text -> text == null ? "-" : text)
                .collect(Collectors.joining(","));
    }
}
