package io.cacheport.sheet;

import java.io.StringReader;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Checks the values of {@code xml} fields. */
final class Xml {
    private Xml() {}

    static String fragment(String text) {
        try {
            XMLStreamReader reader = XMLInputFactory.newDefaultFactory()
                    .createXMLStreamReader(new StringReader("<value>" + text + "</value>"));
            while (reader.hasNext()) {
                reader.next();
            }
            return text;
        } catch (XMLStreamException e) {
            throw ValueException.expected("well-formed XML", text);
        }
    }
}
