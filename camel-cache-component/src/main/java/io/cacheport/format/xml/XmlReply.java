package io.cacheport.format.xml;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.format.common.PlainCharacters;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.value.Words;
import io.cacheport.value.Xml;
import java.util.ArrayList;
import java.util.List;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows or faults as a {@code Cache} element, in the namespace of the request's root. Tags and plain values are
 * copied directly, which takes a third of the XML writer's time. The XML writer handles only what needs escaping.
 */
final class XmlReply {
    /** The element that stands for a value that XML can't carry, once it is too late to reject the message. */
    static final String OMITTED = "Omitted";

    private static final PlainCharacters PLAIN = new PlainCharacters("<&>");

    private final Sheet sheet;
    private final QName root;
    private final XmlOutput out;
    private final TextCollector text;
    private final @Nullable Tag[] tags;
    private final List<Fault> omitted = new ArrayList<>();

    /** The current group, while its start tag waits for a first value. */
    private @Nullable Tag unopened;

    /** The markup of an element in the root's namespace. */
    private static final class Tag {
        final char[] start;
        final char[] end;
        final char[] empty;

        Tag(String name) {
            start = ("<" + name + ">").toCharArray();
            end = ("</" + name + ">").toCharArray();
            empty = ("<" + name + "/>").toCharArray();
        }
    }

    XmlReply(Sheet sheet, QName root, TextCollector text) throws XMLStreamException {
        this.sheet = sheet;
        this.root = withShortPrefix(root);
        this.text = text;
        tags = new Tag[sheet.fields().size()];
        out = new XmlOutput(text);
        out.start(this.root, "Cache");
    }

    /** Every tag repeats the prefix, so an absurd one would make a short request's reply enormous. */
    private static QName withShortPrefix(QName root) {
        return root.getPrefix().length() <= 64 ? root : new QName(root.getNamespaceURI(), "Cache");
    }

    /** Returns the characters in the tags of an entry that has every field. */
    static int rowMarkup(Sheet sheet, QName root) {
        int prefix = withShortPrefix(root).getPrefix().length();
        int aroundNames = "<></>".length() + (prefix == 0 ? 0 : 2 * (prefix + 1));
        int markup = 2 * "CacheEntryKeyData".length() + 3 * aroundNames;
        for (Field field : sheet.fields()) {
            markup += 2 * XmlNames.element(field.name()).length() + aroundNames;
        }
        return markup;
    }

    CharSequence rows(List<Row> rows) throws XMLStreamException {
        boolean changed = TextCollector.tellOfChange(rows);
        Tag entry = tag("CacheEntry");
        Tag key = tag("Key");
        Tag data = tag("Data");
        boolean isFirst = true;
        for (Row row : rows) {
            if (row.action() == Action.MISSED) {
                continue;
            }
            if (isFirst) {
                out.catchUp();
                isFirst = false;
            }
            write(entry.start);
            group(key, true, row);
            group(data, false, row);
            if (!omitted.isEmpty()) {
                tellOfOmitted(changed);
            }
            write(entry.end);
        }
        out.end();
        return out.finish();
    }

    private void tellOfOmitted(boolean changed) throws XMLStreamException {
        if (!changed) {
            throw new Rejection(omitted);
        }
        for (Fault fault : omitted) {
            fault(OMITTED, fault);
        }
        out.catchUp();
        omitted.clear();
    }

    private Tag tag(String name) {
        return new Tag(root.getPrefix().isEmpty() ? name : root.getPrefix() + ":" + name);
    }

    private Tag tag(Field field) {
        Tag tag = tags[field.position()];
        if (tag == null) {
            tag = tag(XmlNames.element(field.name()));
            tags[field.position()] = tag;
        }
        return tag;
    }

    private void write(char[] markup) {
        text.write(markup, 0, markup.length);
    }

    private void group(Tag tag, boolean ofKeys, Row row) throws XMLStreamException {
        List<Field> fields = ofKeys ? sheet.keyFields() : sheet.dataFields();
        Entry entry = row.entry();
        unopened = tag;
        for (int position = 0, at = 0, next = 0; next < fields.size(); position++) {
            long span = entry.spanAt(at);
            at = Entry.after(at, span);
            Field field = fields.get(next);
            if (field.position() == position) {
                next++;
                if (span != Entry.ABSENT) {
                    value(row, field, entry.packed(), Entry.from(span), Entry.to(span) - Entry.from(span));
                }
            }
        }
        write(unopened != null ? tag.empty : tag.end);
    }

    private void value(Row row, Field field, byte[] utf8, int offset, int count) throws XMLStreamException {
        String stored = PLAIN.hasAll(utf8, offset, count) ? null : new String(utf8, offset, count, UTF_8);
        Fault fault = stored == null ? null : unwritable(sheet, row.index(), field, stored);
        if (fault != null) {
            omitted.add(fault);
            return;
        }
        if (unopened != null) {
            write(unopened.start);
            unopened = null;
        }
        Tag tag = tag(field);
        if (stored == null) {
            text.writeAscii(tag.start, utf8, offset, count, tag.end);
        } else {
            write(tag.start);
            out.value(field, stored);
            out.catchUp();
            write(tag.end);
        }
    }

    /** Returns why XML can't carry a stored value, or null if it can. */
    static @Nullable Fault unwritable(Sheet sheet, int index, Field field, String stored) {
        int at = Xml.firstUnwritable(stored);
        return at < 0
                ? null
                : Fault.of(
                        sheet,
                        index,
                        Fault.Code.INVALID_VALUE,
                        field.name(),
                        "the stored " + Words.quote(field.name())
                                + " has the character " + Words.quote(stored.substring(at, at + 1))
                                + ", which XML can't carry; ask for it in JSON or CSV");
    }

    CharSequence faults(List<Fault> faults) throws XMLStreamException {
        for (Fault fault : faults) {
            fault("Error", fault);
        }
        out.end();
        return out.finish();
    }

    private void fault(String element, Fault fault) throws XMLStreamException {
        out.start(root, element);
        if (fault.index() != null) {
            out.attribute("index", fault.index().toString());
        }
        out.attribute("code", fault.code().toString());
        if (fault.field() != null) {
            out.attribute("field", writable(fault.field()));
        }
        out.text(writable(fault.reason()));
        out.end();
    }

    private static String writable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\x{fffe}\\x{ffff}]", "\ufffd");
    }
}
