package io.cacheport.table;

import io.cacheport.sheet.Sheet;
import io.cacheport.value.CaseFolding;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A search as a person types it. An entry matches if each word is a part of one of its values, in any letter case. */
public final class TextSearch implements Predicate<Entry> {
    private static final Pattern SPACES = Pattern.compile("\\s+");

    private final int fields;
    private final List<String> words;

    /** Makes a search. One with no words matches every entry. */
    public TextSearch(Sheet sheet, String text) {
        fields = sheet.fields().size();
        words = SPACES.splitAsStream(fold(text))
                .filter(word -> !word.isEmpty())
                .distinct()
                .toList();
    }

    /** Whether it has no words. */
    public boolean matchesAll() {
        return words.isEmpty();
    }

    @Override
    public boolean test(Entry entry) {
        if (matchesAll()) {
            return true;
        }
        StringBuilder values = new StringBuilder(entry.size());
        for (int field = 0; field < fields; field++) {
            String value = entry.text(field);
            if (value != null) {
                values.append(value).append('\n');
            }
        }
        String folded = fold(values.toString());
        for (String word : words) {
            if (!folded.contains(word)) {
                return false;
            }
        }
        return true;
    }

    /** A search reads a whole table, and ASCII needs no normalising. */
    private static String fold(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) > 0x7f) {
                return CaseFolding.FULL.fold(text);
            }
        }
        return text.toLowerCase(Locale.ROOT);
    }
}
