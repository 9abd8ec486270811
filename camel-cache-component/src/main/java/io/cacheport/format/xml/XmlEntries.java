package io.cacheport.format.xml;

import static javax.xml.stream.XMLStreamConstants.DTD;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;
import static javax.xml.stream.XMLStreamConstants.START_ELEMENT;

import io.cacheport.format.common.Controls;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.sheet.Field;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Words;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.xml.namespace.QName;
import javax.xml.stream.Location;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Feeds a request from a {@code Cache} element. */
final class XmlEntries {
    static final String SHAPE = "<Cache><CacheEntry><Keys>...</Keys><Data>...</Data></CacheEntry></Cache>";

    private static final Pattern SPACES = Pattern.compile("\\s+");

    private static final List<Control> ATTRIBUTES =
            List.of(Control.MATCH, Control.UNSET, Control.DELETE, Control.WHERE, Control.IF, Control.TTL);

    private final XMLStreamReader in;
    private final XmlNodes nodes;
    private final RequestBuilder request;
    private final boolean keysOnly;

    XmlEntries(XMLStreamReader in, RequestBuilder request) {
        this.in = in;
        this.nodes = new XmlNodes(in, request);
        this.request = request;
        this.keysOnly = request.intent() == Intent.ENRICH;
    }

    /** Reads up to the root element. */
    void readProlog() throws XMLStreamException {
        while (in.next() != START_ELEMENT) {
            if (in.getEventType() == DTD) {
                throw malformed("a DTD is not allowed; remove <!DOCTYPE ...>");
            }
        }
    }

    /** Reads the root element. */
    void readEntries() throws XMLStreamException {
        if (!is(in, "Cache")) {
            throw misplaced(SHAPE + ", or name the path of its entries in \"records\"");
        }
        while (nextChild()) {
            int line = atThisLine();
            if (is(in, "CacheEntry")) {
                readEntry(line);
            } else if (is(in, "All")) {
                String flag = nodes.isNil() ? "false" : "true";
                String text = Objects.toString(nodes.text(), null);
                Controls.read(request, Control.ALL, text == null ? "elements" : text.isBlank() ? flag : text);
            } else {
                throw misplaced("<CacheEntry> or <All/>");
            }
            request.endEntry();
        }
    }

    private void readEntry(int line) throws XMLStreamException {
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
                nodes.skip();
            } else {
                throw misplaced("<Keys> or <Data>");
            }
        }
        request.atLine(line);
    }

    /** An attribute must not be skipped silently, as it could be a value that the sender believes is stored. */
    private void readAttributes() {
        for (int i = 0; i < in.getAttributeCount() && !keysOnly; i++) {
            QName name = in.getAttributeName(i);
            if (!name.getNamespaceURI().isEmpty()) {
                continue;
            }
            Control control = Control.named("$" + name.getLocalPart());
            if (!is(in, "CacheEntry") || control == null || !ATTRIBUTES.contains(control)) {
                throw malformed(
                        "there is no attribute " + Words.quote(name.getLocalPart())
                                + "; give fields as elements, and \"match\", \"unset\", \"delete\", \"where\", \"if\" or \"ttl\" on <CacheEntry>");
            }
            if (control != Control.UNSET) {
                Controls.read(request, control, in.getAttributeValue(i));
            } else {
                request.set(control);
                SPACES.splitAsStream(in.getAttributeValue(i))
                        .filter(element -> !element.isEmpty())
                        .forEach(element -> request.unset(XmlNames.field(element)));
            }
        }
    }

    private void readField(boolean inKeys) throws XMLStreamException {
        Field field = request.field(XmlNames.field(in.getLocalName()));
        if (field == null) {
            nodes.skip();
        } else {
            give(field, nodes.read(field), inKeys);
        }
    }

    private void give(Field field, @Nullable CharSequence text, boolean inKeys) {
        if (text != null && field.isKey() != inKeys && !keysOnly) {
            String mend = field.isKey() ? "key field; put it in <Keys>" : "data field; put it in <Data>";
            request.fault(Code.INVALID_VALUE, field.name(), Words.quote(field.name()) + " is a " + mend);
        } else {
            nodes.give(field, text);
        }
    }

    private boolean nextChild() throws XMLStreamException {
        for (int event = in.next(); event != END_ELEMENT; event = in.next()) {
            if (event == START_ELEMENT) {
                return true;
            }
            if (XmlNodes.isText(in) && !in.isWhiteSpace()) {
                throw malformed("the text " + Words.quote(in.getText().strip())
                        + " is in no field; put it in an element that is named as one");
            }
        }
        return false;
    }

    static boolean is(XMLStreamReader in, String name) {
        return in.getLocalName().equalsIgnoreCase(name);
    }

    private int atThisLine() {
        int line = in.getLocation().getLineNumber();
        request.atLine(line);
        return line;
    }

    private Rejection misplaced(String expected) throws XMLStreamException {
        Rejection rejection = malformed("there is an element " + Words.quote(in.getLocalName()) + "; send " + expected);
        nodes.skip(); // so that nesting past the limit is reported first
        return rejection;
    }

    private Rejection malformed(String what) {
        Location at = in.getLocation();
        return MessageRejections.malformed(request, at.getLineNumber(), at.getColumnNumber(), what);
    }
}
