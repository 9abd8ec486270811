package io.cacheport.format.xml;

import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;

import io.cacheport.format.common.EnrichedJsonWriter;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FoundData;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import java.util.List;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Puts a field's value in the place of a record's child of that name. The child must be an older value of the field: in the
 * record's namespace or in none, and with no elements inside unless the field holds XML.
 */
record XmlPlaces(Sheet sheet, XMLStreamReader in, EnrichmentData enrichment) {
    /**
     * Returns data of the record under way.
     *
     * @throws Rejection if XML can't carry it
     */
    FoundData writable(FoundData data) {
        data.anew().takeRest((field, stored) -> {
            Fault fault = XmlReply.unwritable(sheet, enrichment.index(), field, stored);
            if (fault != null) {
                throw new Rejection(List.of(fault));
            }
        });
        return data;
    }

    /** Copies the child that the reader is at the start of, with a value for its content. */
    void overwrite(QName record, Field field, String stored, XmlOutput out) throws XMLStreamException {
        out.copyStart(in, attribute -> attribute.equals(XmlOutput.NIL) ? "false" : null);
        drop(record, field);
        out.value(field, stored);
        out.end();
    }

    /** Gives the child that the reader is at the start of to a record in JSON. */
    void giveChild(QName record, EnrichedJsonWriter json) throws XMLStreamException {
        String name = XmlNames.field(in.getLocalName());
        if (json.isList(name)) {
            dropMatch(record, name);
            return;
        }
        Field field = json.replacing(name);
        if (field != null) {
            drop(record, field);
        }
        json.member(name, field != null ? "" : content());
    }

    /** Returns the text of an element, or its markup if it holds elements. */
    private String content() throws XMLStreamException {
        StringBuilder text = new StringBuilder();
        while (in.next() != END_ELEMENT) {
            if (in.isStartElement()) {
                XmlOutput markup = new XmlOutput(TextCollector.limited(sheet));
                markup.text(text.toString());
                markup.copyElement(in);
                markup.copyContent(in);
                return markup.finish().toString();
            }
            text.append(XmlNodes.isText(in) ? in.getText() : "");
        }
        return text.toString();
    }

    /** Gives the attributes of the record that the reader is at the start of to a record in JSON. */
    void giveAttributes(EnrichedJsonWriter json) {
        for (int i = 0; i < in.getAttributeCount(); i++) {
            String local = in.getAttributeLocalName(i);
            String name = json.replacing("@" + local) != null ? "@" + local : local;
            Field field = json.replacing(name);
            if (field != null) {
                checkNamespace(in.getName(), in.getAttributeName(i), field);
            }
            json.member(name, in.getAttributeValue(i));
        }
    }

    /** Passes over the child that the reader is at the start of, which must be an older match: the record's own, with no text. */
    void dropMatch(QName record, String into) throws XMLStreamException {
        if (isForeign(record, in.getName())) {
            throw EnrichmentData.noPlaceForList(sheet, into);
        }
        while (in.next() != END_ELEMENT) {
            if (in.isStartElement()) {
                XmlNodes.skip(in);
            } else if (XmlNodes.isText(in) && !in.getText().isBlank()) {
                throw EnrichmentData.noPlaceForList(sheet, into);
            }
        }
    }

    private static boolean isForeign(QName record, QName member) {
        return !member.getNamespaceURI().isEmpty() && !member.getNamespaceURI().equals(record.getNamespaceURI());
    }

    private void drop(QName record, Field field) throws XMLStreamException {
        QName child = in.getName();
        checkNamespace(record, child, field);
        while (in.next() != END_ELEMENT) {
            if (in.isStartElement() && field.type() != FieldType.XML) {
                throw enrichment.conflict(field, shown(child), "holds elements");
            } else if (in.isStartElement()) {
                XmlNodes.skip(in);
            }
        }
    }

    private void checkNamespace(QName record, QName member, Field field) {
        if (isForeign(record, member)) {
            throw enrichment.conflict(field, shown(member), "is of another namespace");
        }
    }

    private static String shown(QName name) {
        return name.getPrefix().isEmpty() ? name.getLocalPart() : name.getPrefix() + ":" + name.getLocalPart();
    }
}
