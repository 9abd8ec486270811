package io.cacheport.format.xml;

import static java.util.Objects.requireNonNull;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.FirstRow;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.Sample;
import io.cacheport.format.common.SampleBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import io.cacheport.value.Xml;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Reads XML with no sheet. Its records are the most numerous elements that have children or attributes. */
public final class XmlSample {
    /** An element's attributes and the text of its children, with null for a child that holds elements or comes twice. */
    private final Map<List<String>, List<Map<String, @Nullable String>>> byPath = new LinkedHashMap<>();

    private final XMLStreamReader in;

    private XmlSample(XMLStreamReader in) {
        this.in = in;
    }

    /** Reads a body. */
    public static Sample read(Body body) throws IOException {
        XMLInputFactory readers = Xml.readers(Json.DEEPEST, MessageRejections.LONGEST_VALUE);
        try (Closeable source = body instanceof Body.Bytes bytes && bytes.declared() == null
                ? bytes.source().open()
                : body.reader()) {
            XMLStreamReader in = source instanceof InputStream stream
                    ? readers.createXMLStreamReader(stream)
                    : readers.createXMLStreamReader((Reader) source);
            while (!in.isStartElement()) {
                in.next();
            }
            XmlSample reading = new XmlSample(in);
            reading.element(List.of(in.getLocalName()));
            return reading.sample();
        } catch (XMLStreamException e) {
            throw ValueException.invalid("is not XML: " + Words.quote(String.valueOf(e.getMessage())));
        }
    }

    /** Reads an element, and returns its text, or null if it holds elements. */
    private @Nullable String element(List<String> path) throws XMLStreamException {
        Map<String, @Nullable String> members = new LinkedHashMap<>();
        for (int i = 0; i < in.getAttributeCount(); i++) {
            if (!XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(in.getAttributeNamespace(i))) {
                members.put("@" + in.getAttributeLocalName(i), in.getAttributeValue(i));
            }
        }
        StringBuilder text = new StringBuilder();
        boolean isFlat = true;
        while (in.next() != XMLStreamConstants.END_ELEMENT) {
            if (in.isStartElement()) {
                String name = XmlNames.field(in.getLocalName());
                String value =
                        element(Stream.concat(path.stream(), Stream.of(name)).toList());
                members.put(name, members.containsKey(name) ? null : value);
                isFlat = false;
            } else if (XmlNodes.isText(in)) {
                text.append(in.getText());
            }
        }
        if (!members.isEmpty()) {
            if (isFlat && !text.toString().isBlank()) {
                members.put(".", text.toString());
            }
            byPath.computeIfAbsent(path, unused -> new ArrayList<>()).add(members);
        }
        return isFlat ? text.toString() : null;
    }

    private Sample sample() {
        SampleBuilder sample = new SampleBuilder();
        // Among equally numerous elements, prefer the outermost, as it holds the others.
        List<String> path = byPath.keySet().stream()
                .max(Comparator.<List<String>>comparingInt(
                                each -> requireNonNull(byPath.get(each)).size())
                        .thenComparingInt(each -> -each.size()))
                .orElse(List.of());
        List<Map<String, @Nullable String>> records = byPath.getOrDefault(path, List.of());
        Set<String> nested = new HashSet<>();
        records.forEach(record -> record.forEach((name, value) -> {
            if (value == null) {
                nested.add(name);
            }
        }));
        nested.forEach(sample::leaveOut);
        byPath.forEach((inner, elements) -> {
            if (inner.size() == path.size() + 1
                    && inner.subList(0, path.size()).equals(path)
                    && !nested.contains(inner.get(path.size()))) {
                elements.forEach(element -> element.keySet().stream()
                        .filter(name -> name.startsWith("@"))
                        .forEach(name -> sample.leaveOut(inner.get(path.size()) + "/" + name)));
            }
        });
        for (Map<String, @Nullable String> record : records) {
            record.keySet().removeAll(nested);
            record.forEach(sample::add);
            sample.endRecord();
        }
        return sample.build(new NodePath(true, 0, path), null, FirstRow.HEADER, false);
    }
}
