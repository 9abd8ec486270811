package io.cacheport.server.cli;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.value.Json;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lays out a JSON reply as a table for a terminal: a line for each row, and a column for each of its members. */
final class ReplyTable {
    private static final int MOST_ROWS = 200;
    private static final int WIDEST_CELL = 60;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}\\u202a-\\u202e\\u2066-\\u2069]");

    /** A field may be named like a member of the row, such as {@code index}. */
    private record Column(String name, boolean ofEntry) {}

    private final List<Column> columns = new ArrayList<>();
    private final List<Map<Column, String>> rows = new ArrayList<>();
    private long unshown;

    private ReplyTable() {}

    /** Prints the reply, and closes its parser. */
    static void print(JsonParser reply, PrintStream out) throws IOException {
        ReplyTable table = new ReplyTable();
        try (reply) {
            for (JsonToken token = reply.nextToken(); token != null; token = reply.nextToken()) {
                if (token == JsonToken.START_OBJECT) {
                    table.add(reply);
                }
            }
        }
        table.print(out);
    }

    /** Returns text in which nothing can command a terminal. */
    static String plain(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(String.format(
                        Locale.ROOT, "\\u%04x", (int) found.group().charAt(0))));
    }

    private void add(JsonParser reply) throws IOException {
        if (rows.size() == MOST_ROWS) {
            reply.skipChildren();
            unshown++;
            return;
        }
        Map<Column, String> row = new LinkedHashMap<>();
        read(reply, row, false);
        rows.add(row);
        // Rows leave out what is null, so a column that is new goes after the one before it in its row.
        int place = 0;
        for (Column column : row.keySet()) {
            if (!columns.contains(column)) {
                columns.add(place, column);
            }
            place = columns.indexOf(column) + 1;
        }
    }

    private static void read(JsonParser reply, Map<Column, String> row, boolean ofEntry) throws IOException {
        while (reply.nextToken() == JsonToken.FIELD_NAME) {
            String name = reply.currentName();
            JsonToken value = reply.nextToken();
            if (!ofEntry && name.equals("entry") && value == JsonToken.START_OBJECT) {
                read(reply, row, true);
            } else {
                String text = value.isStructStart() ? Json.text(reply) : reply.getText();
                row.put(new Column(name, ofEntry), plain(!ofEntry && name.equals("reason") ? text : cut(text)));
            }
        }
    }

    private static String cut(String text) {
        return width(text) <= WIDEST_CELL
                ? text
                : text.substring(0, text.offsetByCodePoints(0, WIDEST_CELL - 3)) + "...";
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }

    private void print(PrintStream out) {
        if (rows.isEmpty()) {
            out.println("  no rows");
            return;
        }
        List<List<String>> lines = new ArrayList<>();
        lines.add(columns.stream().map(column -> plain(column.name())).toList());
        for (Map<Column, String> row : rows) {
            lines.add(
                    columns.stream().map(column -> row.getOrDefault(column, "")).toList());
        }
        int[] widths = new int[columns.size()];
        for (List<String> line : lines) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], width(line.get(i)));
            }
        }
        for (List<String> line : lines) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                text.append("  ").append(line.get(i)).append(" ".repeat(widths[i] - width(line.get(i))));
            }
            out.println(text.toString().stripTrailing());
        }
        if (unshown > 0) {
            out.printf(Locale.ROOT, "  and %,d more; --print json gives them all%n", unshown);
        }
    }
}
