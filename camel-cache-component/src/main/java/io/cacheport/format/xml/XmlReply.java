package io.cacheport.format.xml;

import io.cacheport.format.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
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

/** Writes rows or faults as a {@code Cache} element, in the namespace of a request's. */
final class XmlReply {
    /** The element that stands for a value that XML can't carry, once it is too late to reject the message. */
    static final String OMITTED = "Omitted";

    private final Sheet sheet;
    private final QName root;
    private final XmlOutput out;

    XmlReply(Sheet sheet, QName root, TextCollector text) throws XMLStreamException {
        this.sheet = sheet;
        this.root = withShortPrefix(root);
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
        List<Field> dataFields = sheet.dataFields();
        for (Row row : rows) {
            if (row.action() != Action.MISSED) {
                List<Fault> omitted = new ArrayList<>();
                out.start(root, "CacheEntry");
                @Nullable String[] values = row.entry().texts(sheet.fields().size());
                group("Key", sheet.keyFields(), values, row.index(), omitted);
                group("Data", dataFields, values, row.index(), omitted);
                if (!omitted.isEmpty() && !changed) {
                    throw new Rejection(omitted);
                }
                for (Fault fault : omitted) {
                    fault(OMITTED, fault);
                }
                out.end();
            }
        }
        out.end();
        return out.finish();
    }

    private void group(String name, List<Field> fields, @Nullable String[] values, int index, List<Fault> omitted)
            throws XMLStreamException {
        out.start(root, name);
        for (Field field : fields) {
            String stored = values[field.position()];
            Fault fault = stored == null ? null : unwritable(sheet, index, field, stored);
            if (fault != null) {
                omitted.add(fault);
            } else if (stored != null) {
                out.field(root, field, stored);
            }
        }
        out.end();
    }

    /** Returns why XML can't carry a stored value, or null if it can. */
    static @Nullable Fault unwritable(Sheet sheet, int index, Field field, String stored) {
        int at = Xml.firstUnwritable(stored);
        return at < 0
                ? null
                : new Fault(
                        index,
                        Fault.Code.INVALID_VALUE,
                        field.name(),
                        sheet.name() + ", entry " + index + ": the stored " + Words.quote(field.name())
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
