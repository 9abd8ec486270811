package io.cacheport.format.xml;

import static javax.xml.stream.XMLStreamConstants.CDATA;
import static javax.xml.stream.XMLStreamConstants.CHARACTERS;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;

import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.NodeReader;
import io.cacheport.format.common.PathTree;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.request.RequestBuilder;
import java.util.function.Consumer;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** XML as a tree, whose members are elements and attributes by their local names. It starts at the root element. */
final class XmlNodes implements NodeReader<XMLStreamException> {
    private final XMLStreamReader in;
    private final RequestBuilder request;
    private boolean atDocument = true;
    private final StringBuilder value = new StringBuilder();

    /** The value of the attribute that the reader is at, or null. */
    private @Nullable String attribute;

    XmlNodes(XMLStreamReader in, RequestBuilder request) {
        this.in = in;
        this.request = request;
    }

    @Override
    public void forEachObject(boolean strict, Visitor<XMLStreamException> visitor) throws XMLStreamException {
        if (attribute == null) {
            visitor.visit();
        }
    }

    @Override
    public void forEachMember(MemberVisitor<XMLStreamException> visitor) throws XMLStreamException {
        if (atDocument) {
            atDocument = false;
            visitor.visit(in.getLocalName());
        } else {
            forEachAttribute(visitor);
            forEachChild(visitor, null);
        }
    }

    private void forEachAttribute(MemberVisitor<XMLStreamException> visitor) throws XMLStreamException {
        for (int i = 0; i < in.getAttributeCount(); i++) {
            if (!XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(in.getAttributeNamespace(i))) {
                attribute = in.getAttributeValue(i);
                visitor.visit("@" + in.getAttributeLocalName(i));
                attribute = null;
            }
        }
    }

    /** Reads to the end of an element, adding its own text to a buffer if there is one, and returns whether it holds elements. */
    private boolean forEachChild(MemberVisitor<XMLStreamException> visitor, @Nullable StringBuilder text)
            throws XMLStreamException {
        boolean any = false;
        while (in.next() != END_ELEMENT) {
            if (in.isStartElement()) {
                any = true;
                visitor.visit(XmlNames.field(in.getLocalName()));
            } else if (text != null && isText(in)) {
                text.append(in.getTextCharacters(), in.getTextStart(), in.getTextLength());
                if (text.length() > MessageRejections.LONGEST_VALUE) {
                    throw MessageRejections.tooLong(request);
                }
            }
        }
        return any;
    }

    @Override
    public void skip() throws XMLStreamException {
        if (attribute == null) {
            skip(in);
        }
    }

    /** Gives the request the children and attributes of the element that the reader is at the start of. */
    void readRecord(PathTree paths) throws XMLStreamException {
        request.atLine(in.getLocation().getLineNumber());
        collect(paths, true, found -> found.giveTo(request), name -> {
            Field field = request.field(name);
            if (field == null) {
                skip();
            } else {
                read(field, text -> request.value(field, text));
            }
        });
    }

    /** Reads the node as a field's value, and gives that to a sink unless it is empty or not a single value. */
    void read(Field field, Consumer<String> sink) throws XMLStreamException {
        String text = attribute != null
                ? attribute
                : isNil() ? nothing() : field.type() == FieldType.XML ? content() : text();
        if (text == null) {
            request.invalid(field, PathTree.notOneValue(field, "holds elements"));
        } else if (isEmpty(text)) {
            request.none(field);
        } else {
            sink.accept(text);
        }
    }

    private String nothing() throws XMLStreamException {
        skip();
        return "";
    }

    @Override
    public void collect(PathTree paths, Consumer<PathTree.Found> sink) throws XMLStreamException {
        collect(paths, false, sink, name -> {
            request.passOver(name);
            skip();
        });
    }

    /**
     * Collects from the node. A record may have text beside its children. Any other element with children is not a
     * single value.
     */
    private void collect(
            PathTree paths, boolean isRecord, Consumer<PathTree.Found> sink, MemberVisitor<XMLStreamException> others)
            throws XMLStreamException {
        MemberVisitor<XMLStreamException> members = name -> {
            PathTree deeper = paths.child(name);
            if (deeper == null) {
                others.visit(name);
            } else {
                collect(deeper, sink);
            }
        };
        String text = attribute;
        if (text == null) {
            forEachAttribute(members);
            StringBuilder own = paths.leaves().isEmpty() ? null : new StringBuilder();
            if (paths.hasLeaf(FieldType.XML)) {
                text = content();
            } else if (forEachChild(members, own)) {
                text = isRecord && own != null ? own.toString().strip() : null;
            } else {
                text = own == null ? null : own.toString();
            }
        }
        for (FieldNames.Match leaf : paths.leaves()) {
            sink.accept(new PathTree.Found(
                    leaf, text == null || isEmpty(text) ? null : text, text == null ? "holds elements" : null));
        }
    }

    /** Reads to the end of an element, and returns its text, or null if it holds elements. */
    @Nullable
    String text() throws XMLStreamException {
        value.setLength(0);
        return forEachChild(name -> skip(), value) ? null : value.toString();
    }

    /** A pretty-printer may put the two tags of an empty element on two lines. */
    private static boolean isEmpty(String text) {
        return text.isEmpty() || (text.isBlank() && text.contains("\n"));
    }

    boolean isNil() {
        String nil = in.getAttributeCount() == 0
                ? null
                : in.getAttributeValue(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI, "nil");
        return nil != null && (nil.strip().equals("true") || nil.strip().equals("1"));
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

    /** Reads from the start of an element to its end. */
    static void skip(XMLStreamReader in) throws XMLStreamException {
        for (int depth = 0; in.next() != END_ELEMENT || depth > 0; ) {
            depth += in.isStartElement() ? 1 : in.isEndElement() ? -1 : 0;
        }
    }

    static boolean isText(XMLStreamReader in) {
        return in.getEventType() == CHARACTERS || in.getEventType() == CDATA;
    }
}
