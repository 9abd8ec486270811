package io.cacheport.format.common;

import java.util.Arrays;
import java.util.List;

/**
 * A long text that is kept in pieces. A garbage collector that does not move large arrays can fail to place a string
 * of 100 MB, even with twice that much heap free.
 */
public final class LongText implements CharSequence {
    private final List<String> pieces;
    private final int[] starts;
    private final int length;

    /** Joins pieces, none of which may be empty. */
    LongText(List<String> pieces) {
        this.pieces = pieces;
        starts = new int[pieces.size()];
        int sum = 0;
        for (int piece = 0; piece < starts.length; piece++) {
            starts[piece] = sum;
            sum = Math.addExact(sum, pieces.get(piece).length());
        }
        length = sum;
    }

    private int pieceAt(int index) {
        int found = Arrays.binarySearch(starts, index);
        return found >= 0 ? found : -found - 2;
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public char charAt(int index) {
        int piece = pieceAt(index);
        return pieces.get(piece).charAt(index - starts[piece]);
    }

    @Override
    public String subSequence(int start, int end) {
        StringBuilder part = new StringBuilder(end - start);
        for (int piece = pieceAt(start); part.length() < end - start; piece++) {
            String text = pieces.get(piece);
            part.append(text, Math.max(start - starts[piece], 0), Math.min(end - starts[piece], text.length()));
        }
        return part.toString();
    }

    @Override
    public String toString() {
        return String.join("", pieces);
    }
}
