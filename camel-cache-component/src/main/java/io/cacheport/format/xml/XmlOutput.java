package io.cacheport.format.xml;

import static java.util.Objects.requireNonNullElse;
import static javax.xml.stream.XMLStreamConstants.CDATA;
import static javax.xml.stream.XMLStreamConstants.CHARACTERS;
import static javax.xml.stream.XMLStreamConstants.COMMENT;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;
import static javax.xml.stream.XMLStreamConstants.PROCESSING_INSTRUCTION;
import static javax.xml.stream.XMLStreamConstants.SPACE;
import static javax.xml.stream.XMLStreamConstants.START_ELEMENT;

import com.ctc.wstx.api.WstxOutputProperties;
import com.ctc.wstx.stax.WstxOutputFactory;
import io.cacheport.format.common.FoundData;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.value.Xml;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import javax.xml.XMLConstants;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes XML as text. Each element declares the namespaces that it needs, so it keeps the meaning that it had in its
 * source.
 */
final class XmlOutput {
    static final QName NIL = new QName(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI, "nil");

    private static final XMLOutputFactory WRITERS = writers();

    private final TextCollector text;
    private final XMLStreamWriter out;
    private final Map<Field, String> names = new HashMap<>();

    XmlOutput(TextCollector text) throws XMLStreamException {
        this.text = text;
        out = WRITERS.createXMLStreamWriter(text);
    }

    private static XMLOutputFactory writers() {
        XMLOutputFactory factory = new WstxOutputFactory();
        // The value of an xml field need not have one root.
        factory.setProperty(WstxOutputProperties.P_OUTPUT_VALIDATE_STRUCTURE, false);
        return factory;
    }

    /** Starts an element in the namespace, and with the prefix, of another. */
    void start(QName like, String name) throws XMLStreamException {
        out.writeStartElement(like.getPrefix(), name, like.getNamespaceURI());
        declare(like.getPrefix(), like.getNamespaceURI());
    }

    void attribute(String name, String value) throws XMLStreamException {
        out.writeAttribute(name, value);
    }

    void text(String value) throws XMLStreamException {
        out.writeCharacters(value);
    }

    void end() throws XMLStreamException {
        out.writeEndElement();
    }

    /** Writes an element for each value that is left. {@link Xml#firstUnwritable} must find nothing in them. */
    void fields(QName like, FoundData data) throws XMLStreamException {
        data.takeRest((field, stored) -> {
            start(
                    like,
                    names.computeIfAbsent(
                            field, named -> XmlNames.element(data.fields().nameOf(named))));
            value(field, stored);
            end();
        });
    }

    /** Writes the values that are left and have the names of attributes, on an element that has just been started. */
    void attributes(FoundData data) throws XMLStreamException {
        for (Field field : data.fields().all()) {
            String stored = data.fields().isAttribute(field) && !data.isTaken(field) ? data.take(field) : null;
            if (stored != null) {
                attribute(XmlNames.element(data.fields().nameOf(field).substring(1)), stored);
            }
        }
    }

    /** Writes one value, as {@link #fields} does, in an element that is already started. */
    void value(Field field, String stored) throws XMLStreamException {
        if (field.type() == FieldType.XML) {
            XMLStreamReader value = Xml.open(stored);
            copyContent(value);
            value.close();
        } else {
            text(stored);
        }
    }

    /** Copies what is inside the element that the reader is at the start of, and leaves the reader at its end. */
    void copyContent(XMLStreamReader in) throws XMLStreamException {
        for (int depth = 0; in.next() != END_ELEMENT || depth > 0; ) {
            depth += in.isStartElement() ? 1 : in.isEndElement() ? -1 : 0;
            copyEvent(in);
        }
    }

    /** Copies the element that the reader is at the start of, and leaves the reader at its end. */
    void copyElement(XMLStreamReader in) throws XMLStreamException {
        copyEvent(in);
        copyContent(in);
        end();
    }

    void copyEvent(XMLStreamReader in) throws XMLStreamException {
        switch (in.getEventType()) {
            case START_ELEMENT -> copyStart(in, name -> null);
            case END_ELEMENT -> end();
            case CHARACTERS, CDATA, SPACE -> text(in.getText());
            case COMMENT -> out.writeComment(in.getText());
            case PROCESSING_INSTRUCTION -> out.writeProcessingInstruction(in.getPITarget(), in.getPIData());
            default -> {}
        }
    }

    /** Copies the start of an element, with the values that a function gives for some attributes. */
    void copyStart(XMLStreamReader in, Function<QName, @Nullable String> instead) throws XMLStreamException {
        start(in.getName(), in.getLocalName());
        for (int i = 0; i < in.getNamespaceCount(); i++) {
            declare(orEmpty(in.getNamespacePrefix(i)), orEmpty(in.getNamespaceURI(i)));
        }
        for (int i = 0; i < in.getAttributeCount(); i++) {
            QName name = in.getAttributeName(i);
            String value = requireNonNullElse(instead.apply(name), in.getAttributeValue(i));
            declarePrefix(in, name.getPrefix());
            declarePrefix(in, value.substring(0, Math.max(value.indexOf(':'), 0))); // as in xsi:type="p:Part"
            out.writeAttribute(name.getPrefix(), name.getNamespaceURI(), name.getLocalPart(), value);
        }
    }

    private void declarePrefix(XMLStreamReader in, String prefix) throws XMLStreamException {
        String namespace = prefix.isEmpty() ? "" : orEmpty(in.getNamespaceURI(prefix));
        if (!namespace.isEmpty()) {
            declare(prefix, namespace);
        }
    }

    private void declare(String prefix, String namespace) throws XMLStreamException {
        boolean builtIn = prefix.equals(XMLConstants.XML_NS_PREFIX) || prefix.equals(XMLConstants.XMLNS_ATTRIBUTE);
        boolean undeclares = namespace.isEmpty() && !prefix.isEmpty(); // XML 1.1 can, and we write 1.0
        if (!builtIn
                && !undeclares
                && !namespace.equals(orEmpty(out.getNamespaceContext().getNamespaceURI(prefix)))) {
            out.writeNamespace(prefix, namespace);
        }
    }

    private static String orEmpty(@Nullable String text) {
        return Objects.requireNonNullElse(text, "");
    }

    /** Ends any start tag and empties the writer's buffer, so that content can be written straight to the collector. */
    void catchUp() throws XMLStreamException {
        text("");
        out.flush();
    }

    /** Returns how much was written, less what is still in a small buffer. */
    long length() {
        return text.length();
    }

    /** Returns all that was written. */
    CharSequence finish() throws XMLStreamException {
        out.close();
        return text.text();
    }
}
