package io.cacheport.format.xml;

import static io.cacheport.format.xml.XmlEntries.is;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;
import static javax.xml.stream.XMLStreamConstants.START_ELEMENT;

import io.cacheport.format.common.EnrichedJsonWriter;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FoundData;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Reads a valid {@code Cache} document a second time, to give it back with cached data in each entry. */
final class XmlEnrichment {
    private final Sheet sheet;
    private final XMLStreamReader in;
    private final EnrichmentData enrichment;
    private final XmlPlaces places;

    XmlEnrichment(Sheet sheet, XMLStreamReader in, EnrichmentData enrichment) throws XMLStreamException {
        this.sheet = sheet;
        this.in = in;
        this.enrichment = enrichment;
        this.places = new XmlPlaces(sheet, in, enrichment);
        while (in.getEventType() != START_ELEMENT) {
            in.next();
        }
    }

    String asXml() throws XMLStreamException {
        XmlOutput out = new XmlOutput(TextCollector.limited(sheet));
        out.copyEvent(in);
        while (nextChild(out)) {
            copyEntry(places.writable(enrichment.next()), out);
        }
        out.end();
        return out.finish().toString();
    }

    private void copyEntry(FoundData data, XmlOutput out) throws XMLStreamException {
        QName entry = in.getName();

        out.copyEvent(in);
        while (nextChild(out)) {
            if (is(in, "Data")) {
                copyData(data, out);
            } else {
                out.copyElement(in);
            }
        }
        if (!data.isUsedUp()) {
            out.start(entry, "Data");
            out.fields(entry, data);
            out.end();
        }
        out.end();
    }

    private void copyData(FoundData data, XmlOutput out) throws XMLStreamException {
        QName group = in.getName();
        out.copyEvent(in);
        while (nextChild(out)) {
            Field field = data.fields().named(XmlNames.field(in.getLocalName()));
            String stored = data.take(field);
            if (field != null && stored != null) {
                places.overwrite(group, field, stored, out);
            } else {
                out.copyElement(in);
            }
        }
        out.fields(group, data);
        out.end();
    }

    private boolean nextChild(XmlOutput out) throws XMLStreamException {
        while (in.next() != END_ELEMENT && !in.isStartElement()) {
            out.copyEvent(in);
        }
        return in.isStartElement();
    }

    /** Gives each entry as one flat record of what its {@code Keys} and {@code Data} hold. */
    String asJson() throws XMLStreamException {
        EnrichedJsonWriter records = new EnrichedJsonWriter(sheet, enrichment, null);
        while (nextChild()) {
            while (nextChild()) {
                QName group = in.getName();
                while (nextChild()) {
                    places.giveChild(group, records);
                }
            }
            records.endRecord();
        }
        return records.finish();
    }

    private boolean nextChild() throws XMLStreamException {
        do {
            in.next();
        } while (!in.isStartElement() && !in.isEndElement());
        return in.isStartElement();
    }
}
