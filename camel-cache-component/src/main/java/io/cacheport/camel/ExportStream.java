package io.cacheport.camel;

import io.cacheport.format.json.JsonRows;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoredTable;
import io.cacheport.table.Entry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;

/**
 * Every entry of a table as JSON Lines, fetched a page at a time as it is read. It is a {@link StreamCache}, which
 * starts over when reset, so that Camel does not copy it all into memory to make it one.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // read by one thread at a time, as any body is
final class ExportStream extends InputStream implements StreamCache {
    private final Sheet sheet;
    private final StoredTable table;
    private Iterator<List<Entry>> pages;
    private InputStream page = InputStream.nullInputStream();

    ExportStream(Sheet sheet, StoredTable table) {
        this.sheet = sheet;
        this.table = table;
        this.pages = table.oldestFirst();
    }

    private InputStream current() throws IOException {
        while (page.available() == 0 && pages.hasNext()) {
            ByteArrayOutputStream lines = new ByteArrayOutputStream();
            JsonRows.writeLines(sheet, pages.next(), lines);
            page = new ByteArrayInputStream(lines.toByteArray());
        }
        return page;
    }

    @Override
    public int read() throws IOException {
        return current().read();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        return current().read(buffer, offset, length);
    }

    @Override
    public void reset() {
        pages = table.oldestFirst();
        page = InputStream.nullInputStream();
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
        transferTo(out);
    }

    @Override
    public StreamCache copy(Exchange exchange) {
        return new ExportStream(sheet, table);
    }

    @Override
    public boolean inMemory() {
        return false;
    }

    @Override
    public long length() {
        return 0; // not known
    }

    @Override
    public long position() {
        return -1; // not known
    }
}
