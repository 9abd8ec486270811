package io.cacheport.format.xml;

import io.cacheport.format.Body;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.FormattedMessage;
import io.cacheport.format.MessageRejections;
import io.cacheport.format.TextCollector;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import io.cacheport.table.Row;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import io.cacheport.value.Xml;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import javax.xml.namespace.QName;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** A message in XML. */
public final class XmlMessage implements FormattedMessage {
    private final Sheet sheet;
    private final XMLInputFactory readers = Xml.readers(Json.DEEPEST, MessageRejections.LONGEST_VALUE);
    private Body body;
    private QName root = new QName("Cache");

    private interface XmlWriting {
        CharSequence write() throws XMLStreamException;
    }

    public XmlMessage(Sheet sheet, Body body) {
        this.sheet = sheet;
        this.body = body;
    }

    @Override
    public Request read(RequestBuilder.Intent intent) throws IOException {
        RequestBuilder request = new RequestBuilder(sheet, intent);
        if (body.firstMark() < 0) {
            throw MessageRejections.empty(request, XmlEntries.SHAPE);
        }
        if (body instanceof Body.Bytes bytes && bytes.declared() == null) {
            body = new Body.Bytes(bytes.source(), ownCharset(bytes, request));
        }
        XMLStreamReader in = null;
        try (Reader reader = body.reader()) {
            in = new BoundedXmlReader(readers, reader, request);
            XmlEntries entries = new XmlEntries(sheet, in, request, intent);
            QName name = entries.readRoot();
            root = Xml.firstUnwritable(name.getNamespaceURI()) < 0 ? name : root;
            entries.readEntries();
        } catch (CharacterCodingException e) {
            throw MessageRejections.wrongCharset(request, (Body.Bytes) body);
        } catch (XMLStreamException e) {
            if (e.getCause() instanceof CharacterCodingException) {
                throw MessageRejections.wrongCharset(request, (Body.Bytes) body);
            }
            throw notXml(request, e, e.getLocation() != null || in == null ? e.getLocation() : in.getLocation());
        }
        return request.build();
    }

    /** Has the parser name the document's encoding. It does not decode the rest, as it would pass over bad bytes. */
    private Charset ownCharset(Body.Bytes bytes, RequestBuilder request) throws IOException {
        try (InputStream in = bytes.source().open()) {
            return Charset.forName(readers.createXMLStreamReader(in).getEncoding());
        } catch (XMLStreamException e) {
            throw notXml(request, e, e.getLocation());
        } catch (IllegalArgumentException e) {
            throw MessageRejections.malformed(
                    request, 1, 1, "there is no charset " + Words.quote(String.valueOf(e.getMessage())));
        }
    }

    private static Rejection notXml(RequestBuilder request, XMLStreamException e, @Nullable Location at)
            throws IOException {
        if (e.getCause() instanceof IOException failure
                && !(failure instanceof CharConversionException || failure instanceof UnsupportedEncodingException)) {
            throw failure;
        }
        String complaint = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        if (Xml.isPastLimit(e)) {
            return complaint.contains("Depth")
                    ? MessageRejections.tooDeep(request)
                    : complaint.startsWith("Attribute limit")
                            ? request.reject(Code.TOO_LARGE, "an element has more than 1,000 attributes")
                            : MessageRejections.tooLong(request);
        }
        return MessageRejections.malformed(
                request,
                at == null ? 1 : at.getLineNumber(),
                at == null ? 1 : at.getColumnNumber(),
                "this is not XML: " + excerpt(complaint));
    }

    /** Returns a parser's complaint, which may quote any amount of the message, as one short and harmless line. */
    private static String excerpt(String complaint) {
        String start = complaint.length() > 200 ? complaint.substring(0, 200) + "..." : complaint;
        return start.replaceAll("[\\p{Cc}\\p{Cs}\\p{Cf}]", " ");
    }

    @Override
    public CharSequence reply(List<Row> rows) throws IOException {
        return write(() -> new XmlReply(sheet, root, TextCollector.forReply(sheet, rows)).rows(rows));
    }

    @Override
    public int rowMarkup() {
        return XmlReply.rowMarkup(sheet, root);
    }

    @Override
    public String rejection(List<Fault> faults) throws IOException {
        return write(() -> new XmlReply(sheet, root, TextCollector.unlimited()).faults(faults))
                .toString();
    }

    @Override
    public String enriched(List<Row> rows) throws IOException {
        return enrich(rows, false);
    }

    @Override
    public String enrichedAsJson(List<Row> rows) throws IOException {
        return enrich(rows, true);
    }

    private String enrich(List<Row> rows, boolean asJson) throws IOException {
        RequestBuilder request = new RequestBuilder(sheet, RequestBuilder.Intent.ENRICH);
        try (Reader reader = body.reader()) {
            XmlEnrichment copy =
                    new XmlEnrichment(sheet, readers.createXMLStreamReader(reader), new EnrichmentData(sheet, rows));
            String enriched = asJson ? copy.asJson() : copy.asXml();
            if (!asJson && Xml.firstUnwritable(enriched) >= 0) {
                throw MessageRejections.malformed(
                        request, 1, 1, "the message has a character that XML 1.0 does not allow");
            }
            return enriched;
        } catch (XMLStreamException e) {
            throw notXml(request, e, e.getLocation()); // such as a control character, which XML 1.1 lets in
        }
    }

    private static CharSequence write(XmlWriting writing) throws IOException {
        try {
            return writing.write();
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
    }
}
