package io.cacheport.format.xml;

import static javax.xml.stream.XMLStreamConstants.CDATA;
import static javax.xml.stream.XMLStreamConstants.CHARACTERS;
import static javax.xml.stream.XMLStreamConstants.DTD;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;
import static javax.xml.stream.XMLStreamConstants.START_ELEMENT;

import io.cacheport.format.ControlFlags;
import io.cacheport.format.MessageRejections;
import io.cacheport.format.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.RequestBuilder;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.namespace.QName;
import javax.xml.stream.Location;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Feeds a request from a {@code Cache} element. */
final class XmlEntries {
    static final String SHAPE = "<Cache><CacheEntry><Keys>...</Keys><Data>...</Data></CacheEntry></Cache>";

    private static final Pattern SPACES = Pattern.compile("\\s+");

    private final Sheet sheet;
    private final XMLStreamReader in;
    private final RequestBuilder request;
    private final boolean keysOnly;

    XmlEntries(Sheet sheet, XMLStreamReader in, RequestBuilder request, RequestBuilder.Intent intent) {
        this.sheet = sheet;
        this.in = in;
        this.request = request;
        this.keysOnly = intent == RequestBuilder.Intent.ENRICH;
    }

    /** Reads up to the root element, and returns its name. */
    QName readRoot() throws XMLStreamException {
        while (in.next() != START_ELEMENT) {
            if (in.getEventType() == DTD) {
                throw malformed("a DTD is not allowed; remove <!DOCTYPE ...>");
            }
        }
        if (!is(in, "Cache")) {
            throw misplaced(SHAPE);
        }
        return in.getName();
    }

    /** Reads the rest of the document. */
    void readEntries() throws XMLStreamException {
        while (nextChild()) {
            atThisLine();
            if (is(in, "CacheEntry")) {
                readEntry();
            } else if (is(in, "All")) {
                String flag = isNil() ? "false" : "true";
                String text = text();
                ControlFlags.flag(request, "$all", text == null ? "elements" : text.isBlank() ? flag : text);
            } else {
                throw misplaced("<CacheEntry> or <All/>");
            }
            request.endEntry();
        }
        while (in.hasNext()) {
            in.next();
        }
    }

    private void readEntry() throws XMLStreamException {
        int line = in.getLocation().getLineNumber();
        readAttributes();
        while (nextChild()) {
            boolean keys = is(in, "Keys") || is(in, "Key");
            if (keys || is(in, "Data")) {
                readAttributes();
                while (nextChild()) {
                    atThisLine();
                    readField(keys);
                }
            } else if (keysOnly || is(in, XmlReply.OMITTED)) {
                skip();
            } else {
                throw misplaced("<Keys> or <Data>");
            }
        }
        request.atLine(line);
    }

    /** An attribute that was passed over could be a value that its sender believes stored. */
    private void readAttributes() {
        for (int i = 0; i < in.getAttributeCount() && !keysOnly; i++) {
            QName name = in.getAttributeName(i);
            if (!name.getNamespaceURI().isEmpty()) {
                continue;
            }
            if (!is(in, "CacheEntry")
                    || !(name.getLocalPart().equals("match")
                            || name.getLocalPart().equals("unset"))) {
                throw malformed("there is no attribute " + Words.quote(name.getLocalPart())
                        + "; give fields as elements, and \"match\" or \"unset\" on <CacheEntry>");
            }
            if (name.getLocalPart().equals("match")) {
                ControlFlags.flag(request, "$match", in.getAttributeValue(i));
            } else {
                SPACES.splitAsStream(in.getAttributeValue(i))
                        .filter(element -> !element.isEmpty())
                        .forEach(element -> request.unset(XmlNames.field(element)));
            }
        }
    }

    private void readField(boolean inKeys) throws XMLStreamException {
        String name = XmlNames.field(in.getLocalName());
        Field known = sheet.field(name);
        Field field = keysOnly && (known == null || !known.isKey()) ? null : request.field(name);
        if (field == null || isNil()) {
            skip();
            return;
        }
        String text = field.type() == FieldType.XML ? content() : text();
        if (text == null) {
            request.invalid(
                    field, ValueException.invalid("must be one " + field.type() + " value, but holds elements"));
        } else if (!isEmpty(text)) {
            give(field, text, inKeys);
        }
    }

    private void give(Field field, String text, boolean inKeys) {
        if (field.isKey() != inKeys && !keysOnly) {
            String mend = field.isKey() ? "key field; put it in <Keys>" : "data field; put it in <Data>";
            request.fault(Code.INVALID_VALUE, field.name(), Words.quote(field.name()) + " is a " + mend);
        } else {
            request.value(field, text);
        }
    }

    /** A pretty-printer may put the two tags of an empty element on two lines. */
    private static boolean isEmpty(String text) {
        return text.isEmpty() || (text.isBlank() && text.contains("\n"));
    }

    private boolean isNil() {
        String nil = in.getAttributeCount() == 0
                ? null
                : in.getAttributeValue(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI, "nil");
        return nil != null && (nil.strip().equals("true") || nil.strip().equals("1"));
    }

    /** Reads to the end of an element, and returns its text, or null if it holds elements. */
    private @Nullable String text() throws XMLStreamException {
        StringBuilder text = new StringBuilder();
        boolean flat = true;
        while (in.next() != END_ELEMENT) {
            if (in.isStartElement()) {
                flat = false;
                skip();
            } else if (isText(in)) {
                text.append(in.getTextCharacters(), in.getTextStart(), in.getTextLength());
                if (text.length() > MessageRejections.LONGEST_VALUE) {
                    throw MessageRejections.tooLong(request);
                }
            }
        }
        return flat ? text.toString() : null;
    }

    /** Reads the value of an {@code xml} field, without the layout and comments that lie around its elements. */
    private String content() throws XMLStreamException {
        XmlOutput value = new XmlOutput(TextCollector.unlimited());
        boolean hasText = false;
        for (int depth = 0; in.next() != END_ELEMENT || depth > 0; ) {
            hasText |= depth == 0 && isText(in) && !in.isWhiteSpace();
            if (depth > 0
                    || in.isStartElement()
                    || (isText(in) && (hasText || !in.getText().contains("\n")))) {
                value.copyEvent(in);
            }
            depth += in.isStartElement() ? 1 : in.isEndElement() ? -1 : 0;
            // Each child repeats the namespaces that it inherits, so a value can be far longer than its message.
            if (value.length() > MessageRejections.LONGEST_VALUE) {
                throw MessageRejections.tooLong(request);
            }
        }
        String content = value.finish().toString();
        return hasText ? content : content.strip();
    }

    private boolean nextChild() throws XMLStreamException {
        while (in.next() != END_ELEMENT) {
            if (in.isStartElement()) {
                return true;
            }
            if (isText(in) && !in.isWhiteSpace()) {
                throw malformed("the text " + Words.quote(in.getText().strip())
                        + " is in no field; put it in an element that is named as one");
            }
        }
        return false;
    }

    private void skip() throws XMLStreamException {
        skip(in);
    }

    /** Reads from the start of an element to its end. */
    static void skip(XMLStreamReader in) throws XMLStreamException {
        for (int depth = 0; in.next() != END_ELEMENT || depth > 0; ) {
            depth += in.isStartElement() ? 1 : in.isEndElement() ? -1 : 0;
        }
    }

    static boolean is(XMLStreamReader in, String name) {
        return in.getLocalName().equalsIgnoreCase(name);
    }

    static boolean isText(XMLStreamReader in) {
        return in.getEventType() == CHARACTERS || in.getEventType() == CDATA;
    }

    private void atThisLine() {
        request.atLine(in.getLocation().getLineNumber());
    }

    private Rejection misplaced(String expected) throws XMLStreamException {
        Rejection rejection = malformed("there is an element " + Words.quote(in.getLocalName()) + "; send " + expected);
        skip(); // nesting past the limit is the graver fault
        return rejection;
    }

    private Rejection malformed(String what) {
        Location at = in.getLocation();
        return MessageRejections.malformed(request, at.getLineNumber(), at.getColumnNumber(), what);
    }
}
