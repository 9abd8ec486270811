package io.cacheport.format.xml;

import static java.util.Objects.requireNonNull;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.FirstRow;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.Sample;
import io.cacheport.format.common.SampleBuilder;
import io.cacheport.table.Limits;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.PathStep;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import io.cacheport.value.Xml;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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

/**
 * Reads XML with no sheet. Its records are the most numerous elements that have children or attributes, or else the most
 * numerous of any kind. If those are cells such as {@code <Value ref="code">EUR</Value>}, the records are their rows.
 */
public final class XmlSample {
    /** Past this, an attribute that tells siblings apart is their key, rather than the name of a column. */
    private static final int MOST_CELLS = 200;

    private static final int NODE_BYTES = 96;

    /** An element, or an attribute, whose name starts with {@code @}. */
    private static final class Node {
        final String name;
        final @Nullable Node parent;
        List<Node> members = List.of();

        /** Its text, or null if it holds elements. */
        @Nullable
        String text;

        Node(String name, @Nullable Node parent) {
            this.name = name;
            this.parent = parent;
        }

        boolean isAttribute() {
            return name.startsWith("@");
        }
    }

    /** The elements at each path. */
    private final Map<List<String>, List<Node>> byPath = new LinkedHashMap<>();

    /** For each step outwards from the records, the names that are no single values; and each outer element's that are. */
    private final Map<Integer, Set<String>> nestedAround = new HashMap<>();

    private final Map<Node, List<Node>> valuesAround = new HashMap<>();

    private final SampleBuilder sample = new SampleBuilder();
    private final XMLStreamReader in;
    private long nodes;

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
            reading.read(new Node(in.getLocalName(), null), List.of(in.getLocalName()));
            return reading.sample();
        } catch (XMLStreamException e) {
            throw ValueException.invalid("is not XML: " + Words.quote(String.valueOf(e.getMessage())));
        }
    }

    private void read(Node element, List<String> path) throws XMLStreamException {
        byPath.computeIfAbsent(path, unused -> new ArrayList<>()).add(element);
        List<Node> members = new ArrayList<>();
        for (int i = 0; i < in.getAttributeCount(); i++) {
            if (!XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(in.getAttributeNamespace(i))) {
                Node attribute = node(("@" + in.getAttributeLocalName(i)).intern(), element);
                attribute.text = in.getAttributeValue(i);
                members.add(attribute);
            }
        }
        StringBuilder text = new StringBuilder();
        boolean isFlat = true;
        while (in.next() != XMLStreamConstants.END_ELEMENT) {
            if (in.isStartElement()) {
                Node child = node(XmlNames.field(in.getLocalName()), element);
                members.add(child);
                read(child, with(path, child.name));
                isFlat = false;
            } else if (XmlNodes.isText(in)) {
                text.append(in.getText());
            }
        }
        element.members = List.copyOf(members);
        element.text = isFlat ? text.toString() : null;
    }

    private Node node(String name, Node parent) {
        if (++nodes * NODE_BYTES > 2 * Limits.HEAP_BYTES) {
            throw SampleBuilder.tooLarge();
        }
        return new Node(name, parent);
    }

    private static <T> List<T> with(List<T> path, T step) {
        return Stream.concat(path.stream(), Stream.of(step)).toList();
    }

    private List<Node> at(List<String> path) {
        return byPath.getOrDefault(path, List.of());
    }

    private Sample sample() {
        List<String> path = recordsPath();
        List<Node> records = at(path);
        boolean arePlain = records.stream().allMatch(record -> record.members.isEmpty());
        Map<String, Boolean> areCells = new HashMap<>();
        Set<String> nested = nested(records);
        for (Node record : records) {
            if (record.members.isEmpty() && !arePlain) {
                continue;
            }
            for (Node member : record.members) {
                if (!nested.contains(member.name)) {
                    sample.add(member.name, member.text);
                    member.members.forEach(inner -> sample.leaveOut(member.name + "/" + inner.name));
                    addNested(member, List.of(PathStep.named(member.name)));
                } else if (areCells.computeIfAbsent(member.name, name -> areCells(at(with(path, name))))) {
                    addCell(member);
                } else {
                    sample.leaveOut(member.name);
                    addNested(member, List.of(PathStep.named(member.name)));
                }
            }
            if (record.text != null && !record.text.isBlank()) {
                sample.add(NodePath.SELF, record.text);
            }
            addOuter(record, path);
            sample.endRecord();
        }
        return sample.build(NodePath.ofRoot(path), null, FirstRow.HEADER, false);
    }

    private List<String> recordsPath() {
        // Among equally numerous elements, prefer the outermost, as it holds the others.
        List<String> path = byPath.keySet().stream()
                .max(Comparator.comparingLong(this::countWithMembers).thenComparingInt(each -> -each.size()))
                .orElseThrow();
        if (countWithMembers(path) <= 1) {
            return byPath.keySet().stream()
                    .filter(each -> at(each).size() > Math.max(1, siblingNames(each)))
                    .max(Comparator.comparingInt(each -> at(each).size()))
                    .orElse(path);
        }
        List<String> rows = path.subList(0, path.size() - 1);
        return at(rows).size() > 1 && areCells(at(path)) ? rows : path;
    }

    private long countWithMembers(List<String> path) {
        return at(path).stream().filter(element -> !element.members.isEmpty()).count();
    }

    /** Counts the names of an element and its siblings. A list is longer than that, and one record's tags are not. */
    private long siblingNames(List<String> path) {
        Node parent = at(path).get(0).parent;
        return parent == null
                ? 0
                : parent.members.stream().map(member -> member.name).distinct().count();
    }

    /** Returns the names of the members that hold elements, or come twice, in any of some elements. */
    private static Set<String> nested(List<Node> elements) {
        Set<String> nested = new HashSet<>();
        for (Node element : elements) {
            Set<String> seen = new HashSet<>();
            element.members.stream()
                    .filter(member -> !seen.add(member.name) || member.text == null)
                    .forEach(member -> nested.add(member.name));
        }
        return nested;
    }

    /** Whether elements are cells: each has one value, and one attribute that tells it from the others of its row. */
    private static boolean areCells(List<Node> elements) {
        Set<List<Object>> places = new HashSet<>();
        Set<String> columns = new HashSet<>();
        for (Node cell : elements) {
            List<Node> members = cell.members;
            boolean isCell = !members.isEmpty()
                    && members.get(0).isAttribute()
                    && members.get(0).name.equals(elements.get(0).members.get(0).name)
                    && (members.size() == 1 || (members.size() == 2 && isPlainChild(members.get(1))));
            String column = isCell ? members.get(0).text : null;
            if (column == null
                    || column.contains("'")
                    || !places.add(List.of(requireNonNull(cell.parent), column))
                    || (columns.add(column) && columns.size() > MOST_CELLS)) {
                return false;
            }
        }
        // The rows share their columns, and the attribute is not all that a cell has.
        return columns.size() < elements.size()
                && elements.stream().anyMatch(cell -> cell.text == null || !cell.text.isBlank());
    }

    private static boolean isPlainChild(Node member) {
        return !member.isAttribute() && member.members.isEmpty();
    }

    private void addCell(Node cell) {
        Node column = cell.members.get(0);
        List<PathStep> steps = List.of(PathStep.having(cell.name, column.name, requireNonNull(column.text)));
        if (cell.members.size() > 1) {
            Node value = cell.members.get(1);
            sample.add(new NodePath(false, 0, with(steps, PathStep.named(value.name))), value.text);
        } else if (cell.text != null && !cell.text.isBlank()) {
            sample.add(new NodePath(false, 0, steps), cell.text);
        }
    }

    private void addNested(Node element, List<PathStep> steps) {
        for (Node member : element.members) {
            List<PathStep> further = with(steps, PathStep.named(member.name));
            if (member.text != null) {
                sample.addSpare(new NodePath(false, 0, further), member.text);
            }
            addNested(member, further);
        }
    }

    /** Adds what the elements around a record say, as far out as they repeat. */
    private void addOuter(Node record, List<String> path) {
        Node around = record.parent;
        for (int up = 1; around != null && at(path.subList(0, path.size() - up)).size() > 1; up++) {
            List<String> outer = path.subList(0, path.size() - up);
            Set<String> nested = nestedAround.computeIfAbsent(up, unused -> nested(at(outer)));
            String inner = path.get(outer.size());
            for (Node member : valuesAround.computeIfAbsent(
                    around,
                    element -> element.members.stream()
                            .filter(each -> !nested.contains(each.name) && !each.name.equals(inner))
                            .toList())) {
                sample.add(new NodePath(false, up, List.of(PathStep.named(member.name))), member.text);
            }
            around = around.parent;
        }
    }
}
