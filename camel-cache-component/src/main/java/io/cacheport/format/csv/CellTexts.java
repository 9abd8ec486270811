package io.cacheport.format.csv;

import static java.util.Objects.checkIndex;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** The cells of one row after another. A short cell lies in a shared array, and becomes a string only if it is asked for as one. */
final class CellTexts extends AbstractList<String> implements RandomAccess {
    /** A longer cell is a string from the start, so that no large value is held twice. */
    private static final int SHORT = 256;

    private char[] characters = new char[64];

    /** Where each cell starts among the characters, and so where the one before it ends. */
    private int[] starts = new int[9];

    private @Nullable String[] strings = new String[8];
    private int size;

    void add(char[] text, int offset, int length) {
        if (length > SHORT) {
            add(new String(text, offset, length));
            return;
        }
        int at = next(length, null);
        System.arraycopy(text, offset, characters, at, length);
    }

    @Override
    public boolean add(String text) {
        next(0, text);
        return true;
    }

    /** Adds a cell, and returns where its characters go. */
    private int next(int length, @Nullable String text) {
        int at = starts[size];
        makeRoom(size + 1, at + length);
        strings[size] = text;
        starts[++size] = at + length;
        return at;
    }

    private void makeRoom(int cells, int length) {
        if (cells > strings.length) {
            strings = Arrays.copyOf(strings, 2 * cells);
            starts = Arrays.copyOf(starts, 2 * cells + 1);
        }
        if (length > characters.length) {
            characters = Arrays.copyOf(characters, 2 * length);
        }
    }

    /** Takes the cells of another row in place of its own. */
    void copy(CellTexts row) {
        size = row.size;
        makeRoom(size, row.starts[size]);
        System.arraycopy(row.characters, 0, characters, 0, row.starts[size]);
        for (int cell = 0; cell < size; cell++) {
            strings[cell] = row.strings[cell];
            starts[cell + 1] = row.starts[cell + 1];
        }
    }

    /** Whether a cell is not yet a string, so that its text is at its {@link #start} among the {@link #characters}. */
    boolean isInPlace(int cell) {
        return cell < size && strings[cell] == null;
    }

    char[] characters() {
        return characters;
    }

    int start(int cell) {
        return starts[cell];
    }

    /** Returns the length of a cell, which past the end of the row is 0. */
    int length(int cell) {
        String text = cell < size ? strings[cell] : "";
        return text != null ? text.length() : starts[cell + 1] - starts[cell];
    }

    /** Returns the first character of a cell that is not white space, or -1. */
    int firstMark(int cell) {
        String text = strings[checkIndex(cell, size)];
        for (int i = 0, length = length(cell); i < length; i++) {
            char c = text != null ? text.charAt(i) : characters[starts[cell] + i];
            if (!Character.isWhitespace(c)) {
                return c;
            }
        }
        return -1;
    }

    /** Whether a cell is a text, but for letter case and the white space around it. */
    boolean spells(int cell, String text) {
        int from = starts[cell];
        int to = starts[cell + 1];
        while (from < to && Character.isWhitespace(characters[from])) {
            from++;
        }
        while (from < to && Character.isWhitespace(characters[to - 1])) {
            to--;
        }
        return (!isInPlace(cell) || to - from == text.length())
                && get(cell).strip().equalsIgnoreCase(text);
    }

    /** A cell that is in place stays so. */
    @Override
    public String get(int cell) {
        String text = strings[checkIndex(cell, size)];
        return text != null ? text : new String(characters, starts[cell], length(cell));
    }

    @Override
    public String set(int cell, String text) {
        String before = get(cell);
        strings[cell] = text;
        return before;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public void clear() {
        size = 0;
    }
}
