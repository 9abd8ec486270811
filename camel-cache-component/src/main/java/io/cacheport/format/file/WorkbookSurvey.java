package io.cacheport.format.file;

import io.cacheport.format.common.MessageRejections;
import io.cacheport.memory.BulkInputStream;
import io.cacheport.table.Limits;
import io.cacheport.value.Json;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import io.cacheport.value.Xml;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * A first pass through a workbook's parts, which holds none of their cells.
 *
 * <p>The reader of cells has no limits: it keeps every shared string, style and range of a formula, and makes a row as wide
 * as any address asks. So this pass refuses what would not fit. It also finds what the reader does not tell:
 * merged cells, formulas that have no saved result, and whether the workbook is a {@link StrictWorkbook}.
 */
final class WorkbookSurvey {
    private static final int MOST_PARTS = 10_000;
    private static final int MOST_ROWS = 1 << 20;
    private static final int MOST_COLUMNS = 1 << 14;

    /** The most characters in a row, a shared string or a tag. Each is copied several times on its way. */
    static final int LONGEST = MessageRejections.LONGEST_VALUE / 8;

    /** The reader compares each cell with every array formula above it. This many comparisons take some seconds. */
    private static final long MOST_COMPARISONS = 500_000_000;

    /** The heap of a kept string or range, beside its characters. */
    private static final int ITEM_BYTES = 56;

    /** Cells of one column that are merged from one row to another. Rows count from 1, and columns from 0. */
    record Merge(int column, int firstRow, int lastRow) {}

    /** What was found in one part. */
    static final class Part {
        final List<Merge> merges = new ArrayList<>();
        boolean hasValues;

        /** Whether a formula has no saved result. */
        boolean lacksResults;
    }

    private final Unpacking how;
    private final Map<String, Part> parts = new HashMap<>();

    /** The parts that the workbook refers to, by the ids of its relationships. */
    private final Map<String, String> targets = new HashMap<>();

    private boolean hasStyles;
    private boolean isStrict;
    private boolean isUncalculated;
    private long sharedStrings;
    private long lastStringUsed = -1;
    private long size;
    private long sizeAtEvent;
    private long heapBytes;

    /**
     * Surveys a workbook.
     *
     * @throws ValueException if it is too large, or not a workbook
     */
    WorkbookSurvey(ZipFile zip, Unpacking how) throws IOException {
        this.how = how;
        if (zip.size() > MOST_PARTS) {
            throw ValueException.tooLarge("has over 10,000 parts; save the one worksheet as a file of its own");
        }
        List<? extends ZipEntry> entries =
                zip.stream().filter(entry -> isXml(entry.getName())).toList();
        long declared = 0;
        for (ZipEntry entry : entries) {
            how.checkSize(entry.getSize());
            declared += entry.getSize();
        }
        how.checkSize(declared);
        if (entries.stream().noneMatch(entry -> isWorkbookLinks(entry.getName()))) {
            throw ValueException.invalid("is an Office file, but no .xlsx workbook; save it as .xlsx or CSV");
        }
        for (ZipEntry entry : entries) {
            survey(zip, entry);
        }
        // The reader would make up empty strings, as far as a cell counts.
        if (lastStringUsed >= sharedStrings) {
            throw unreadable("a cell's text is missing");
        }
    }

    static boolean isXml(String name) {
        return name.matches("(?is).*\\.(xml|rels)");
    }

    private static boolean isWorkbookLinks(String name) {
        return name.matches("(?i)xl/_rels/workbook\\d*\\.xml\\.rels");
    }

    private void survey(ZipFile zip, ZipEntry entry) throws IOException {
        Part part = new Part();
        if (parts.put(entry.getName().toLowerCase(Locale.ROOT), part) != null) {
            throw unreadable("it has " + entry.getName() + " twice");
        }
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            XMLStreamReader xml = Xml.readers(Json.DEEPEST, LONGEST).createXMLStreamReader(counted(in));
            new Scan(xml, part, isWorkbookLinks(entry.getName())).run();
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException("its checksum is wrong");
            }
        } catch (XMLStreamException e) {
            if (e.getCause() instanceof ZipException damage) {
                throw damage;
            }
            throw Xml.isPastLimit(e) ? tooLong() : unreadable(entry.getName() + " is not XML");
        }
    }

    /** The sizes that a zip declares may be wrong. */
    private InputStream counted(InputStream in) {
        return new BulkInputStream() {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int read = in.read(buffer, offset, length);
                size += Math.max(read, 0);
                how.checkSize(size);
                if (size - sizeAtEvent > LONGEST) {
                    throw tooLong();
                }
                return read;
            }
        };
    }

    static ValueException unreadable(String why) {
        return ValueException.invalid("is a workbook that can't be read (" + Words.quote(why)
                + "); save it again as a plain .xlsx workbook, or as CSV");
    }

    private static ValueException tooLong() {
        return ValueException.tooLarge("has a row or a text that is too long for this heap; shorten it, or raise -Xmx");
    }

    private void keep(long bytes) {
        heapBytes += bytes;
        if (heapBytes > Limits.HEAP_BYTES) {
            throw ValueException.tooLarge(
                    "has more texts and styles than a third of the heap holds; save it as CSV, or raise -Xmx");
        }
    }

    /** One pass through one part. */
    private final class Scan {
        private final XMLStreamReader in;
        private final Part part;
        private final boolean isWorkbookLinks;
        private boolean isText;
        private boolean isKept;
        private boolean isFormula;
        private boolean hasResult;
        private boolean isInValue;
        private boolean isShared;
        private long sharedIndex;
        private long characters;
        private int width;
        private long arrays;
        private long comparisons;

        Scan(XMLStreamReader in, Part part, boolean isWorkbookLinks) {
            this.in = in;
            this.part = part;
            this.isWorkbookLinks = isWorkbookLinks;
        }

        void run() throws XMLStreamException {
            while (in.hasNext()) {
                sizeAtEvent = size;
                switch (in.next()) {
                    case XMLStreamReader.START_ELEMENT -> start(in.getLocalName());
                    case XMLStreamReader.END_ELEMENT -> end(in.getLocalName());
                    case XMLStreamReader.CHARACTERS, XMLStreamReader.CDATA -> text(in.getTextLength());
                    default -> {}
                }
            }
        }

        private void start(String name) {
            switch (name) {
                case "c" -> startCell();
                case "v", "t" -> {
                    isInValue = true;
                    hasResult |= isText; // a formula whose result is text may have an empty one
                }
                case "f" -> startFormula();
                case "row" -> startRow();
                case "si" -> {
                    characters = 0;
                    isKept = true;
                    sharedStrings++;
                    keep(ITEM_BYTES);
                }
                case "mergeCell" -> merge(attribute("ref"));
                case "xf", "numFmt" -> keepAttributes();
                case "sheet" -> {
                    keepAttributes();
                    isStrict |= in.getAttributeValue(StrictWorkbook.LINKS, "id") != null;
                }
                case "calcPr" -> isUncalculated = attribute("fullCalcOnLoad").matches("1|true");
                case "Relationship" -> link();
                case "Override" -> declare(attribute("ContentType"), attribute("PartName"));
                default -> {}
            }
        }

        private String attribute(String name) {
            String value = in.getAttributeValue(null, name);
            return value == null ? "" : value;
        }

        private void keepAttributes() {
            for (int i = 0; i < in.getAttributeCount(); i++) {
                keep(ITEM_BYTES + 2L * in.getAttributeValue(i).length());
            }
        }

        private void startRow() {
            String number = attribute("r");
            if (!number.isEmpty()) {
                rowOf(number);
            }
            size += width; // the reader makes room in each row for the widest so far
            characters = 0;
        }

        private void startCell() {
            String address = in.getAttributeValue(null, "r");
            width = Math.max(width, address == null ? 0 : columnOf(address));
            characters++;
            isFormula = false;
            String type = attribute("t");
            isShared = type.equals("s");
            sharedIndex = 0;
            isText = type.equals("str");
            isStrict |= type.equals("d");
            hasResult = false;
            comparisons += arrays;
            if (comparisons > MOST_COMPARISONS) {
                throw ValueException.tooLarge("has too many array formulas; paste their values, or save it as CSV");
            }
            text(0);
        }

        private void startFormula() {
            isFormula = true;
            if (in.getAttributeValue(null, "ref") != null) {
                isKept = true;
                keep(4 * ITEM_BYTES);
                arrays += attribute("t").equals("array") ? 1 : 0;
            }
        }

        private void text(int length) {
            characters += length;
            if (characters > LONGEST) {
                throw tooLong();
            }
            hasResult |= isInValue && length > 0;
            for (int i = 0; isShared && isInValue && i < length; i++) {
                int digit = Character.digit(in.getTextCharacters()[in.getTextStart() + i], 10);
                sharedIndex = Math.min(sharedIndex * 10 + Math.max(digit, 0), Integer.MAX_VALUE);
                lastStringUsed = Math.max(lastStringUsed, sharedIndex);
            }
            if (isKept) {
                keep(2L * length);
            }
        }

        private void end(String name) {
            isInValue = false;
            if (name.equals("c")) {
                part.hasValues |= hasResult || isFormula;
                part.lacksResults |= isFormula && !hasResult;
            } else if (name.equals("si") || name.equals("f")) {
                isKept = false;
            }
        }

        private void merge(String range) {
            String[] corners = range.split(":", -1);
            if (corners.length == 2 && rowOf(corners[0]) < rowOf(corners[1])) {
                keep(ITEM_BYTES);
                part.merges.add(new Merge(columnOf(corners[0]), rowOf(corners[0]), rowOf(corners[1])));
            }
        }

        private void link() {
            if (isWorkbookLinks) {
                keepAttributes();
                String target = attribute("Target");
                targets.put(attribute("Id"), target.startsWith("/") ? target.substring(1) : "xl/" + target);
            }
        }

        private void declare(String contentType, String name) {
            hasStyles |= contentType.endsWith("spreadsheetml.styles+xml");
            if (contentType.matches(".*(\\.main|spreadsheetml\\.(styles|sharedStrings))\\+xml") && !isXml(name)) {
                throw unreadable("the name of its part " + name + " does not end in .xml");
            }
        }
    }

    private static int columnOf(String address) {
        int column = 0;
        for (int i = 0; i < address.length() && Character.isLetter(address.charAt(i)); i++) {
            column = column * 26 + Character.toUpperCase(address.charAt(i)) - 'A' + 1;
            if (column > MOST_COLUMNS) {
                throw noSuchCell(address);
            }
        }
        if (column == 0) {
            throw noSuchCell(address);
        }
        return column - 1;
    }

    private static int rowOf(String address) {
        int row = 0;
        for (int i = 0; i < address.length(); i++) {
            row = Character.isDigit(address.charAt(i)) ? row * 10 + Character.digit(address.charAt(i), 10) : 0;
            if (row > MOST_ROWS) {
                throw noSuchCell(address);
            }
        }
        return row;
    }

    private static ValueException noSuchCell(String address) {
        return ValueException.invalid("has the address " + Words.quote(address) + ", which is outside any worksheet");
    }

    /** Returns the part that a relationship of the workbook leads to, if it has one. */
    @Nullable
    Part part(@Nullable String id) {
        String name = targets.get(id);
        return name == null ? null : parts.get(name.toLowerCase(Locale.ROOT));
    }

    boolean isStrict() {
        return isStrict;
    }

    /** Whether the program that wrote the workbook has left its formulas for the next one to calculate. */
    boolean isUncalculated() {
        return isUncalculated;
    }

    boolean hasStyles() {
        return hasStyles;
    }

    /** Returns about how much heap the reader of cells will hold. */
    long heapBytes() {
        return heapBytes;
    }
}
