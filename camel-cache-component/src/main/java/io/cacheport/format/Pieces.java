package io.cacheport.format;

import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** Collects a reply. At its peak it holds the text twice, where one buffer that doubles would hold it three times. */
final class Pieces extends Writer {
    private static final int PIECE = 64 << 10;

    private final List<String> full = new ArrayList<>();
    private final StringBuilder last = new StringBuilder();

    @Override
    public void write(char[] text, int offset, int length) {
        last.append(text, offset, length);
        if (last.length() >= PIECE) {
            flush();
        }
    }

    @Override
    public void flush() {
        full.add(last.toString());
        last.setLength(0);
    }

    @Override
    public void close() {}

    @Override
    public String toString() {
        flush();
        return String.join("", full);
    }
}
