package io.cacheport.format.file;

import io.cacheport.format.common.Body;
import io.cacheport.format.file.WorkbookSurvey.Merge;
import io.cacheport.format.file.WorkbookSurvey.Part;
import io.cacheport.format.xml.XmlNames;
import io.cacheport.memory.Spool;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;

/** Picks one worksheet of a workbook, and copies its cells as text. Only this class needs the optional reader. */
final class Worksheets {
    /** The value of merged cells, and the last row that shows it. */
    private record Span(String text, int lastRow) {}

    private final boolean countsFrom1904;
    private final boolean isUncalculated;
    private final boolean lacksResults;
    private final Map<String, CellFormat> formats = new HashMap<>();
    private final Queue<Merge> merges = new PriorityQueue<>(Comparator.comparingInt(Merge::firstRow));
    private final Map<Integer, Span> spans = new HashMap<>();
    private final List<String> cells = new ArrayList<>();

    private Worksheets(ReadableWorkbook workbook, Part part, boolean isUncalculated) {
        this.isUncalculated = isUncalculated;
        lacksResults = part.lacksResults;
        countsFrom1904 = workbook.isDate1904();
        merges.addAll(part.merges);
    }

    /** Copies the worksheet of a name, or else the one that has data, and returns its name. */
    static String copy(Spool.Content file, WorkbookSurvey survey, @Nullable String tab, GridWriter grid)
            throws IOException {
        try (ReadableWorkbook workbook = Spool.byName(
                file, named -> new ReadableWorkbook(named, new ReadingOptions(survey.hasStyles(), false)))) {
            List<Sheet> all = workbook.getSheets().toList();
            Sheet chosen = tab != null ? named(all, tab) : onlyWithData(all, survey);
            Part part = partOf(chosen, survey);
            try (Stream<Row> rows = chosen.openStream()) {
                new Worksheets(workbook, part, survey.isUncalculated()).copy(rows.iterator(), grid);
            }
            return chosen.getName();
        } catch (ValueException e) {
            throw e;
        } catch (RuntimeException e) {
            // The reader meets a faulty workbook with whatever exception comes of it.
            throw WorkbookSurvey.unreadable(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            if (e.getCause() instanceof XMLStreamException fault) {
                throw WorkbookSurvey.unreadable(String.valueOf(fault.getMessage()));
            }
            throw e;
        }
    }

    private static Part partOf(Sheet tab, WorkbookSurvey survey) {
        Part part = survey.part(tab.getId());
        if (part == null) {
            throw WorkbookSurvey.unreadable("no part has the cells of " + tab.getName());
        }
        return part;
    }

    private static Sheet named(List<Sheet> all, String tab) {
        return all.stream()
                .filter(each -> each.getName().equals(tab))
                .findFirst()
                .or(() -> all.stream()
                        .filter(each -> Words.fold(each.getName()).equals(Words.fold(tab)))
                        .findFirst())
                .orElseThrow(
                        () -> ValueException.invalid("has no tab " + Words.quote(tab) + "; it has " + listed(all)));
    }

    /** A hidden tab mostly holds the lists and sums behind the others, so it is read only by its name. */
    private static Sheet onlyWithData(List<Sheet> all, WorkbookSurvey survey) {
        List<Sheet> filled =
                all.stream().filter(tab -> partOf(tab, survey).hasValues).toList();
        List<Sheet> shown = filled.stream()
                .filter(tab -> tab.getVisibility() == SheetVisibility.VISIBLE)
                .toList();
        if (shown.size() == 1) {
            return shown.get(0);
        }
        throw ValueException.invalid(
                filled.isEmpty()
                        ? "is a workbook with no data"
                        : "has data in the " + (shown.isEmpty() ? "hidden " : "") + "tabs "
                                + listed(shown.isEmpty() ? filled : shown) + "; name one with the option \"tab\"");
    }

    private static String listed(List<Sheet> tabs) {
        return Unpacked.listed(tabs.stream().map(Sheet::getName).toList());
    }

    private void copy(Iterator<Row> rows, GridWriter grid) throws IOException {
        for (int number = 0; rows.hasNext(); ) {
            Row row = rows.next();
            number = Math.max(row.getRowNum(), number + 1); // a row need not give its number
            cells.clear();
            for (Cell cell : row) {
                if (cell != null && lacksResult(cell)) {
                    set(
                            cell.getColumnIndex(),
                            Body.Grid.withoutResult(cell.getAddress().toString()));
                } else if (cell != null && cell.getValue() != null) {
                    set(cell.getColumnIndex(), text(cell));
                }
            }
            if (!cells.isEmpty()) {
                fillMerged(number);
                grid.row(number, cells);
            }
        }
    }

    /** XlsxWriter, which calculates nothing, saves 0 for each formula. */
    private boolean lacksResult(Cell cell) {
        return cell.getFormula() != null
                && (cell.getValue() == null ? lacksResults : isUncalculated && "0".equals(cell.getRawValue()));
    }

    private void set(int column, String text) {
        if (column < cells.size() || !text.isEmpty()) {
            while (cells.size() <= column) {
                cells.add("");
            }
            cells.set(column, text);
        }
    }

    private String text(Cell cell) {
        Object value = cell.getValue();
        if (value instanceof BigDecimal number) {
            return formatOf(cell).text(number, countsFrom1904);
        }
        if (value instanceof String text && text.startsWith(StrictWorkbook.DATE_MARK)) {
            return formatOf(cell).textOfIso(text.substring(StrictWorkbook.DATE_MARK.length()));
        }
        if (value instanceof Boolean flag) {
            return flag ? "TRUE" : "FALSE";
        }
        return XmlNames.field(cell.getText()); // a text, or an error such as #N/A; it is escaped as XML names are
    }

    private CellFormat formatOf(Cell cell) {
        Integer id = cell.getDataFormatId();
        String code = cell.getDataFormatString();
        return formats.computeIfAbsent(
                code != null ? code : "\0" + id, unused -> CellFormat.of(id == null ? 0 : id, code));
    }

    /** Cells that are merged down a column show their value beside each of their rows. */
    private void fillMerged(int number) {
        while (!merges.isEmpty() && merges.element().firstRow() <= number) {
            Merge merge = merges.remove();
            if (merge.firstRow() == number && merge.column() < cells.size()) {
                spans.put(merge.column(), new Span(cells.get(merge.column()), merge.lastRow()));
            }
        }
        if (!spans.isEmpty()) {
            spans.values().removeIf(span -> span.lastRow < number);
            spans.forEach((column, span) -> set(column, span.text));
        }
    }
}
