package io.cacheport.format.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.value.Json;
import io.cacheport.value.Xml;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Collections;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Copies a surveyed workbook without the two things of Strict Open XML that the reader of cells does not know: its namespace
 * of relationships, and cells that hold a date in ISO-8601. Some programs write such cells in ordinary workbooks too. The
 * reader knows all else by its local name, so the copy has no other namespace.
 */
final class StrictWorkbook {
    static final String LINKS = "http://purl.oclc.org/ooxml/officeDocument/relationships";
    private static final String USUAL_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

    /** Starts the text of a cell that held a date. Unicode sets it aside for a program's own use. */
    static final String DATE_MARK = "\ufdd3";

    private StrictWorkbook() {}

    static void copy(ZipFile zip, OutputStream target) throws IOException {
        try (ZipOutputStream copy = new ZipOutputStream(new BufferedOutputStream(target))) {
            copy.setLevel(Deflater.BEST_SPEED);
            Writer out = new BufferedWriter(new OutputStreamWriter(copy, UTF_8));
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (WorkbookSurvey.isXml(entry.getName())) {
                    copy.putNextEntry(new ZipEntry(entry.getName()));
                    try (InputStream in = zip.getInputStream(entry)) {
                        copy(Xml.readers(Json.DEEPEST, WorkbookSurvey.LONGEST).createXMLStreamReader(in), out);
                    } catch (XMLStreamException e) {
                        throw new IOException(e); // the survey has read the same bytes
                    }
                    out.flush();
                }
            }
        }
    }

    private static void copy(XMLStreamReader in, Writer out) throws XMLStreamException, IOException {
        boolean isDate = false;
        while (in.hasNext()) {
            switch (in.next()) {
                case XMLStreamReader.START_ELEMENT -> {
                    String name = in.getLocalName();
                    isDate = name.equals("c") ? "d".equals(in.getAttributeValue(null, "t")) : isDate;
                    startTag(in, isDate && name.equals("c"), out);
                    out.write(isDate && name.equals("v") ? DATE_MARK : "");
                }
                case XMLStreamReader.END_ELEMENT -> out.write("</" + in.getLocalName() + ">");
                case XMLStreamReader.CHARACTERS, XMLStreamReader.CDATA -> escape(in.getText(), out);
                default -> {}
            }
        }
    }

    private static void startTag(XMLStreamReader in, boolean isDateCell, Writer out) throws IOException {
        out.write("<" + in.getLocalName());
        for (int i = 0; i < in.getAttributeCount(); i++) {
            String space = in.getAttributeName(i).getNamespaceURI();
            String name = in.getAttributeLocalName(i);
            boolean isLink = name.equals("id") && (space.equals(LINKS) || space.equals(USUAL_LINKS));
            if (isLink || space.isEmpty()) {
                out.write((isLink ? " xmlns:r='" + USUAL_LINKS + "' r:" : " ") + name + "=\"");
                escape(isDateCell && name.equals("t") ? "str" : in.getAttributeValue(i), out);
                out.write('"');
            }
        }
        out.write('>');
    }

    private static void escape(String text, Writer out) throws IOException {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || "<>&\"".indexOf(c) >= 0) {
                out.write("&#" + (int) c + ";");
            } else {
                out.write(c);
            }
        }
    }
}
