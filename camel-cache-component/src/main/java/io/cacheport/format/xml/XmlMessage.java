package io.cacheport.format.xml;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.PlainRecords;
import io.cacheport.format.common.RecordWalker;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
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
    private FormatOptions options;
    private @Nullable RecordWalker walker;
    private QName root = new QName("Cache");

    private interface XmlWriting {
        CharSequence write() throws XMLStreamException;
    }

    public XmlMessage(Sheet sheet, Body body, FormatOptions options) {
        this.options = options;
        this.sheet = sheet;
        this.body = body;
    }

    @Override
    public Request read(RequestBuilder request) throws IOException {
        if (body.firstMark() < 0) {
            throw MessageRejections.empty(request, XmlEntries.SHAPE);
        }
        if (body instanceof Body.Bytes bytes && bytes.declared() == null) {
            body = new Body.Bytes(bytes.source(), ownCharset(bytes, request));
        }
        if (options.records() == null) {
            parse(request, in -> readFromRoot(in, request));
        }
        if (options.records() != null) {
            readRecords(request, options.records());
        }
        return request.build();
    }

    /** Reads a {@code Cache}. Any other root that is to be enriched with a join, or into an element, is itself the record. */
    private void readFromRoot(XMLStreamReader in, RequestBuilder request) throws XMLStreamException {
        boolean isShaped = request.intent() == Intent.ENRICH
                && (options.into() != null || !request.names().equals(sheet.keyNames()));
        if (isShaped && !XmlEntries.is(in, "Cache")) {
            options = new FormatOptions(
                    NodePath.ofRoot(List.of(in.getLocalName())), options.into(), options.fields(), true);
        } else if (options.into() != null) {
            throw request.reject(Code.INVALID_VALUE, "a <Cache> takes its data in each <Data>; leave \"into\" out");
        } else {
            root = Xml.firstUnwritable(in.getName().getNamespaceURI()) < 0 && XmlEntries.is(in, "Cache")
                    ? in.getName()
                    : root;
            new XmlEntries(in, request).readEntries();
        }
    }

    private void readRecords(RequestBuilder request, NodePath path) throws IOException {
        if (path.steps().isEmpty()) {
            throw request.reject(Code.INVALID_VALUE, "in XML, \"records\" starts with the name of the root element");
        }
        RecordWalker records = RecordWalker.ofXml(request, path);
        walker = records;
        records.<XMLStreamException>gather(pass -> parse(request, in -> pass.through(new XmlNodes(in, request))));
        // Elements of one name are a list. Under *, a plain element is a name and a value.
        Field key = path.steps().get(path.steps().size() - 1).isAny()
                ? null
                : PlainRecords.of(request).key();
        parse(request, in -> {
            XmlNodes nodes = new XmlNodes(in, request);
            records.read(nodes, () -> nodes.readRecord(records.ownPaths(), key));
        });
    }

    private interface Reading {
        void read(XMLStreamReader atRoot) throws XMLStreamException;
    }

    private void parse(RequestBuilder request, Reading reading) throws IOException {
        XMLStreamReader in = null;
        try (Reader reader = body.reader()) {
            in = new BoundedXmlReader(readers, reader, request);
            new XmlEntries(in, request).readProlog();
            reading.read(in);
            while (in.hasNext()) {
                in.next();
            }
        } catch (CharacterCodingException e) {
            throw MessageRejections.wrongCharset(request, (Body.Bytes) body);
        } catch (XMLStreamException e) {
            if (e.getCause() instanceof CharacterCodingException) {
                throw MessageRejections.wrongCharset(request, (Body.Bytes) body);
            }
            throw notXml(request, e, e.getLocation() != null || in == null ? e.getLocation() : in.getLocation());
        }
    }

    /**
     * Asks the parser only for the document's encoding. The parser does not decode the rest, as it would skip bad
     * bytes.
     */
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
        RequestBuilder request = new RequestBuilder(sheet, Intent.ENRICH);
        try (Reader reader = body.reader()) {
            String enriched = enrich(
                    readers.createXMLStreamReader(reader),
                    new EnrichmentData(
                            sheet, options.into(), options.fieldsOf(sheet).withoutPrefixes(), rows),
                    asJson);
            if (!asJson
                    && (Xml.firstUnwritable(enriched) >= 0
                            || enriched.contains("&#xfffe;")
                            || enriched.contains("&#xffff;"))) {
                throw MessageRejections.malformed(
                        request, 1, 1, "the message has a character that XML 1.0 does not allow");
            }
            return enriched;
        } catch (XMLStreamException e) {
            throw notXml(request, e, e.getLocation()); // such as a control character, which XML 1.1 lets in
        }
    }

    private String enrich(XMLStreamReader in, EnrichmentData data, boolean asJson) throws XMLStreamException {
        if (walker != null) {
            XmlRecordEnrichment copy = new XmlRecordEnrichment(sheet, in, walker, options, data);
            return asJson ? copy.asJson() : copy.asXml();
        }
        XmlEnrichment copy = new XmlEnrichment(sheet, in, data);
        return asJson ? copy.asJson() : copy.asXml();
    }

    private static CharSequence write(XmlWriting writing) throws IOException {
        try {
            return writing.write();
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
    }
}
