package io.cacheport.format;

import io.cacheport.table.RequestBuilder;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.util.StreamReaderDelegate;

/** Rejects a message in which one event is too long to hold. The parser limits text, but not names or instructions. */
final class XmlEvents extends StreamReaderDelegate {
    private long charactersInEvent;

    XmlEvents(XMLInputFactory readers, Reader text, RequestBuilder request) throws XMLStreamException {
        setParent(readers.createXMLStreamReader(new FilterReader(text) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                if (charactersInEvent > Refusals.LONGEST_VALUE) {
                    throw Refusals.tooLong(request);
                }
                int read = super.read(buffer, offset, length);
                charactersInEvent += read;
                return read;
            }
        }));
    }

    @Override
    public int next() throws XMLStreamException {
        charactersInEvent = 0;
        return super.next();
    }
}
