package io.cacheport.format;

import io.cacheport.format.common.ExportWriter;
import io.cacheport.format.csv.CsvExport;
import io.cacheport.format.json.JsonRows;
import io.cacheport.format.workbook.WorkbookExport;

/** The files that a table can be exported as. */
public enum ExportFormat {
    /** JSON Lines, which {@code input} and {@code replace} take back. */
    JSONL("jsonl", "application/x-ndjson"),
    /** CSV that {@code replace} takes back unchanged, even after a spreadsheet has saved it. */
    CSV("csv", "text/csv; charset=utf-8"),
    /** CSV with each value as it is, for programs. A spreadsheet would change some values, and run others. */
    PLAIN_CSV("csv", "text/csv; charset=utf-8"),
    /** A workbook that {@code replace} takes back unchanged. */
    XLSX("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet");

    private final String extension;
    private final String contentType;

    ExportFormat(String extension, String contentType) {
        this.extension = extension;
        this.contentType = contentType;
    }

    /** Returns the extension of such a file, without its dot. */
    public String extension() {
        return extension;
    }

    /** Returns the content type of such a file. */
    public String contentType() {
        return contentType;
    }

    /** Returns what writes the format. It is for Cacheport's own use. */
    public ExportWriter.Opener writer() {
        return switch (this) {
            case JSONL -> (sheet, table, out) -> page -> JsonRows.writeLines(sheet, page, out);
            case CSV -> CsvExport::forSpreadsheets;
            case PLAIN_CSV -> CsvExport::forPrograms;
            case XLSX -> WorkbookExport::new;
        };
    }
}
