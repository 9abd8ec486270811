package io.cacheport.format.xml;

import static java.util.Objects.requireNonNull;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;

import io.cacheport.format.common.EnrichedJsonWriter;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FoundData;
import io.cacheport.format.common.NodeReader;
import io.cacheport.format.common.RecordWalker;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.util.List;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.util.StreamReaderDelegate;
import org.jspecify.annotations.Nullable;

/** Reads any valid document a second time, to give it back with cached data in each of its records. */
final class XmlRecordEnrichment {
    private final Sheet sheet;
    private final XMLStreamReader in;
    private final RecordWalker walker;
    private final FormatOptions options;
    private final EnrichmentData enrichment;
    private final XmlPlaces places;

    XmlRecordEnrichment(
            Sheet sheet, XMLStreamReader in, RecordWalker walker, FormatOptions options, EnrichmentData enrichment) {
        this.sheet = sheet;
        this.in = in;
        this.walker = walker;
        this.options = options;
        this.enrichment = enrichment;
        this.places = new XmlPlaces(sheet, in, enrichment);
    }

    /** Copies each event as the reader leaves it, unless that event has been dealt with. */
    private static final class Echo extends StreamReaderDelegate {
        private final XmlOutput out;
        boolean isDealtWith;

        Echo(XMLStreamReader in, XmlOutput out) {
            super(in);
            this.out = out;
        }

        @Override
        public int next() throws XMLStreamException {
            if (!isDealtWith) {
                out.copyEvent(this);
            }
            isDealtWith = false;
            return super.next();
        }
    }

    String asXml() throws XMLStreamException {
        XmlOutput out = new XmlOutput(TextCollector.limited(sheet));
        Echo echo = new Echo(in, out);
        forEachRecord(echo, () -> {
            if (enrichment.fields().isList()) {
                setList(requireNonNull(options.into()), out);
            } else {
                set(places.writable(enrichment.next()), options.into(), out);
            }
            echo.isDealtWith = true;
        });
        while (echo.hasNext()) {
            echo.next();
        }
        return out.finish().toString();
    }

    private void forEachRecord(XMLStreamReader reader, NodeReader.Visitor<XMLStreamException> visitor)
            throws XMLStreamException {
        while (!reader.isStartElement()) {
            reader.next();
        }
        RequestBuilder request = new RequestBuilder(sheet, Intent.ENRICH);
        walker.revisit(new XmlNodes(reader, request), visitor);
    }

    /** Copies the element that the reader is at the start of, with data in it or in its child of a name. */
    private void set(FoundData data, @Nullable String into, XmlOutput out) throws XMLStreamException {
        QName element = in.getName();
        boolean hasInto = false;
        out.copyStart(
                in,
                attribute -> into == null && attribute.getNamespaceURI().isEmpty()
                        ? data.take(ofAttribute(attribute.getLocalPart()))
                        : null);
        if (into == null) {
            out.attributes(data);
        }
        while (in.next() != END_ELEMENT) {
            String name = in.isStartElement() ? XmlNames.field(in.getLocalName()) : null;
            Field field = name == null || into != null ? null : data.fields().named(name);
            String stored = data.take(field);
            if (name == null) {
                out.copyEvent(in);
            } else if (field != null && stored != null) {
                places.overwrite(element, field, stored, out);
            } else if (name.equals(into)) {
                set(data.anew(), null, out);
                hasInto = true;
            } else {
                out.copyElement(in);
            }
        }
        if (into == null) {
            out.fields(element, data);
        } else if (!hasInto && !data.isUsedUp()) {
            add(element, into, data, out);
        }
        out.end();
    }

    private @Nullable Field ofAttribute(String name) {
        Field field = enrichment.fields().named("@" + name);
        return field != null ? field : enrichment.fields().named(name);
    }

    /** Copies the record that the reader is at the start of, with a child for each match in place of those of that name. */
    private void setList(String into, XmlOutput out) throws XMLStreamException {
        QName record = in.getName();
        List<FoundData> matches = enrichment.nextMatches();
        out.copyEvent(in);
        while (in.next() != END_ELEMENT) {
            if (!in.isStartElement()) {
                out.copyEvent(in);
            } else if (XmlNames.field(in.getLocalName()).equals(into)) {
                places.dropMatch(record, into);
            } else {
                out.copyElement(in);
            }
        }
        for (FoundData match : matches) {
            add(record, into, places.writable(match), out);
        }
        out.end();
    }

    private static void add(QName record, String into, FoundData data, XmlOutput out) throws XMLStreamException {
        out.start(record, XmlNames.element(into));
        out.attributes(data);
        out.fields(record, data);
        out.end();
    }

    /** Gives each record as one flat object of its attributes and children. */
    String asJson() throws XMLStreamException {
        EnrichedJsonWriter records = new EnrichedJsonWriter(sheet, enrichment, options.into());
        forEachRecord(in, () -> {
            QName record = in.getName();
            places.giveAttributes(records);
            while (in.next() != END_ELEMENT) {
                if (in.isStartElement()) {
                    places.giveChild(record, records);
                }
            }
            records.endRecord();
        });
        return records.finish();
    }
}
