package io.cacheport.format.csv;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Page;
import io.cacheport.table.request.Control;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The cells of an export in CSV or a workbook, such that {@link CsvEntries} reads each entry back as it was. There is a
 * column for each field, and after those the columns that only some tables need. An empty cell is an absent value.
 */
public final class ExportGrid {
    private final Sheet sheet;
    private final List<Field> computed;

    /** Whether the file's format would change a value. If this is null, nothing is escaped. */
    private final @Nullable BiPredicate<FieldType, String> isChanged;

    private final List<String> header = new ArrayList<>();
    private boolean hasLives;
    private boolean hasResets;
    private boolean hasEscapes;

    /** Reads the table once, to find the columns that it needs. */
    public ExportGrid(Sheet sheet, Iterable<Page> table, @Nullable BiPredicate<FieldType, String> isChanged) {
        this.sheet = sheet;
        this.computed = sheet.dataFields().stream()
                .filter(field -> field.compute() != null)
                .toList();
        this.isChanged = isChanged;
        sheet.fields().forEach(field -> header.add(name(field)));
        hasEscapes = isChanged != null && header.stream().anyMatch(Escapes::isEscaped);
        for (Page page : table) {
            hasLives |= page.lives().stream().anyMatch(life -> life > 0);
            for (Entry entry : page.entries()) {
                hasResets = hasResets || isReset(entry);
                hasEscapes = hasEscapes || (isChanged != null && needsEscapes(entry));
            }
        }
        if (hasLives) {
            header.add(Control.TTL.toString());
        }
        if (hasResets) {
            header.add(Control.UNSET.toString());
        }
        if (hasEscapes) {
            header.add(Escapes.COLUMN);
        }
    }

    public List<String> header() {
        return header;
    }

    /** Returns the cells of the entry at a place in a page. */
    public List<String> row(Page page, int place) {
        Entry entry = page.entries().get(place);
        List<String> cells = new ArrayList<>(header.size());
        for (Field field : sheet.fields()) {
            String value = entry.text(field.position());
            cells.add(value == null ? "" : hasEscapes && needsEscape(field, value) ? Escapes.escape(value) : value);
        }
        if (hasLives) {
            long life = page.lives().isEmpty() ? 0 : page.lives().get(place);
            cells.add(life > 0 ? Duration.ofMillis(life).toString() : "");
        }
        if (hasResets) {
            cells.add(isReset(entry) ? name(computed.get(0)) : "");
        }
        if (hasEscapes) {
            cells.add("");
        }
        return cells;
    }

    /** A row that names no computed field would be computed anew. */
    private boolean isReset(Entry entry) {
        return !computed.isEmpty() && computed.stream().noneMatch(field -> entry.has(field.position()));
    }

    private String name(Field field) {
        return isFragile(FieldType.STRING, field.name()) ? Escapes.escape(field.name()) : field.name();
    }

    private boolean needsEscapes(Entry entry) {
        for (Field field : sheet.fields()) {
            String value = entry.text(field.position());
            if (value != null && needsEscape(field, value)) {
                return true;
            }
        }
        return false;
    }

    private boolean needsEscape(Field field, String value) {
        // With one column, there is no separator to say that the point of 1.234 is a decimal mark.
        boolean isAmbiguous = sheet.fields().size() == 1 && field.type().isNumber() && value.contains(".");
        return isAmbiguous || isFragile(field.type(), value) || (field.type().isText() && looksLikeLayout(value));
    }

    private boolean isFragile(FieldType type, String text) {
        String comment = sheet.input().comment();
        return isChanged != null
                && ((!type.isNumber() && Escapes.areNeeded(text))
                        || (comment != null && text.startsWith(comment))
                        || isChanged.test(type, text));
    }

    /** Whether the reader could take a value's row for a header, a rule or a footer. */
    private boolean looksLikeLayout(String value) {
        return sheet.field(value) != null
                || CsvBody.isRule(List.of(value))
                || CsvBody.isRowCount(List.of(value))
                || CsvEntries.TOTAL.matcher(value).matches();
    }
}
