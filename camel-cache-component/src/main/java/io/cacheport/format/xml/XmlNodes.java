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
import io.cacheport.value.Xml;
import java.nio.CharBuffer;
import java.util.function.Consumer;
import javax.xml.XMLConstants;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** XML as a tree, whose members are elements and attributes by their local names. It starts at the root element. */
final class XmlNodes implements NodeReader<XMLStreamException> {
    /** Is put around the value of an {@code xml} field while that is copied, as the writer escapes no text outside an element. */
    private static final QName AROUND = new QName("v");

    private final XMLStreamReader in;
    private final RequestBuilder request;
    private boolean atDocument = true;
    private final StringBuilder value = new StringBuilder();

    /** Most values are one short text, which needs no string. */
    private final CharBuffer shortValue = CharBuffer.allocate(64);

    /** The value of the attribute that the reader is at, or null. */
    private @Nullable String attribute;

    XmlNodes(XMLStreamReader in, RequestBuilder request) {
        this.in = in;
        this.request = request;
    }

    @Override
    public void forEachObject(boolean strict, Visitor<XMLStreamException> visitor, @Nullable PlainVisitor plain)
            throws XMLStreamException {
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
        in.next();
        return fromThisChild(visitor, text);
    }

    private boolean fromThisChild(MemberVisitor<XMLStreamException> visitor, @Nullable StringBuilder text)
            throws XMLStreamException {
        boolean any = false;
        for (int event = in.getEventType(); event != END_ELEMENT; event = in.next()) {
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

    /**
     * Gives the request the children and attributes of the element that the reader is at the start of.
     *
     * @param key the field that takes its text if it has nothing else, or null
     */
    void readRecord(PathTree paths, @Nullable Field key) throws XMLStreamException {
        request.atLine(in.getLocation().getLineNumber());
        Field plain = in.getAttributeCount() == 0 ? key : null;
        String text = collect(paths, true, plain != null, found -> found.giveTo(request), name -> {
            Field field = request.field(name);
            if (field == null) {
                skip();
            } else {
                give(field, read(field));
            }
        });
        if (plain != null && text != null && !text.isBlank() && request.field(plain, FieldNames.Fit.FROM) != null) {
            request.value(plain, text);
        }
    }

    /**
     * Reads the node as a field's value, which is good until the next is read. If it is empty or not a single value, tells the request
     * so and returns null.
     */
    @Nullable
    CharSequence read(Field field) throws XMLStreamException {
        CharSequence text = attribute != null
                ? attribute
                : isNil() ? nothing() : field.type() == FieldType.XML ? content() : text();
        if (text == null) {
            request.invalid(field, PathTree.notOneValue(field, "holds elements"));
        } else if (isEmpty(text)) {
            request.none(field);
            return null;
        }
        return text;
    }

    /** Gives the request what {@link #read} has returned. */
    void give(Field field, @Nullable CharSequence text) {
        if (text instanceof CharBuffer inPlace) {
            request.value(field, inPlace.array(), 0, inPlace.limit());
        } else if (text != null) {
            request.value(field, text.toString());
        }
    }

    private String nothing() throws XMLStreamException {
        skip();
        return "";
    }

    @Override
    public void collect(String name, PathTree paths, Consumer<PathTree.Found> sink) throws XMLStreamException {
        PathTree.Item item = paths.item(name, sink);
        collect(paths, false, false, item, other -> {
            request.passOver(other);
            skip();
        });
        item.end();
    }

    /**
     * Collects from the node. A record may have text beside its children. Any other element with children is not a
     * single value. Returns the text of an element that has no children, if that is wanted.
     */
    private @Nullable String collect(
            PathTree paths,
            boolean isRecord,
            boolean wantsText,
            Consumer<PathTree.Found> sink,
            MemberVisitor<XMLStreamException> others)
            throws XMLStreamException {
        MemberVisitor<XMLStreamException> members = name -> {
            PathTree deeper = paths.child(name);
            if (deeper == null) {
                others.visit(name);
            } else {
                collect(name, deeper, sink);
            }
        };
        String text = attribute;
        String content = attribute;
        boolean hasChildren = false;
        if (text == null) {
            forEachAttribute(members);
            StringBuilder own = paths.leaves().isEmpty() && !wantsText ? null : new StringBuilder();
            if (paths.hasLeaf(FieldType.XML)) {
                content = content();
                hasChildren = collectAgain(content, paths, sink, own);
            } else {
                hasChildren = forEachChild(members, own);
            }
            text = own == null || (hasChildren && !isRecord)
                    ? null
                    : hasChildren ? own.toString().strip() : own.toString();
        }
        for (PathTree.Leaf leaf : paths.leaves()) {
            String given = leaf.is(FieldType.XML) ? content : text;
            sink.accept(new PathTree.Found(
                    leaf, given == null || isEmpty(given) ? null : given, given == null ? "holds elements" : null));
        }
        return hasChildren ? null : text;
    }

    /** Follows the other paths into the children that an {@code xml} field has taken. Returns whether there are any. */
    private boolean collectAgain(
            String content, PathTree paths, Consumer<PathTree.Found> sink, @Nullable StringBuilder own)
            throws XMLStreamException {
        if (!paths.hasChildren() && paths.leaves().size() == 1) {
            return true;
        }
        XmlNodes again = new XmlNodes(Xml.open(content), request);
        return again.forEachChild(
                name -> {
                    PathTree deeper = paths.child(name);
                    if (deeper == null) {
                        again.skip();
                    } else {
                        again.collect(name, deeper, sink);
                    }
                },
                own);
    }

    /** Reads to the end of an element, and returns its text, or null if it holds elements. */
    @Nullable
    CharSequence text() throws XMLStreamException {
        value.setLength(0);
        if (in.next() == CHARACTERS && in.getTextLength() <= shortValue.capacity()) {
            System.arraycopy(in.getTextCharacters(), in.getTextStart(), shortValue.array(), 0, in.getTextLength());
            shortValue.limit(in.getTextLength());
            if (in.next() == END_ELEMENT) {
                return shortValue;
            }
            value.append(shortValue);
        }
        return fromThisChild(name -> skip(), value) ? null : value.toString();
    }

    /** A pretty-printer may put the two tags of an empty element on two lines. */
    private static boolean isEmpty(CharSequence text) {
        if (text.isEmpty()) {
            return true;
        }
        String whole = Character.isWhitespace(text.charAt(0)) ? text.toString() : null;
        return whole != null && whole.isBlank() && whole.contains("\n");
    }

    boolean isNil() {
        String nil = in.getAttributeCount() == 0
                ? null
                : in.getAttributeValue(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI, "nil");
        return nil != null && (nil.strip().equals("true") || nil.strip().equals("1"));
    }

    /** Reads the value of an {@code xml} field, without the layout and comments that lie around its elements. */
    private String content() throws XMLStreamException {
        TextCollector written = TextCollector.unlimited();
        XmlOutput value = new XmlOutput(written);
        value.start(AROUND, AROUND.getLocalPart());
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
        value.catchUp();
        String content = written.toString().substring("<v>".length());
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
