package io.cacheport.format.xml;

import io.cacheport.format.common.MessageRejections;
import io.cacheport.table.Limits;
import io.cacheport.table.request.RequestBuilder;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.util.StreamReaderDelegate;

/** Rejects a message in which one event is too long to hold. The parser limits text, but not names or instructions. */
final class BoundedXmlReader extends StreamReaderDelegate {
    /**
     * The parser holds several copies of a name, and more if it reports an error in it. Text comes in many short
     * events.
     */
    private static final int LONGEST = (int) Math.min(Limits.MESSAGE_BYTES, Limits.HEAP_BYTES / 16);

    private long charactersInEvent;

    BoundedXmlReader(XMLInputFactory readers, Reader text, RequestBuilder request) throws XMLStreamException {
        setParent(readers.createXMLStreamReader(new FilterReader(text) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                if (charactersInEvent > LONGEST) {
                    throw MessageRejections.tooLong(request, "a tag, name or comment", LONGEST);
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
