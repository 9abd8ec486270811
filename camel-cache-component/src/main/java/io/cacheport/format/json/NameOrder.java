package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import io.cacheport.sheet.Field;
import io.cacheport.value.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the names of a message's records. It predicts that each name is followed by the same name as last time,
 * starting from the sheet's order. A predicted name is only compared, and needs no lookup.
 */
final class NameOrder {
    private static final int MOST_NAMES = 1000;
    private static final int LONGEST_NAME = 100;

    /** A member's name, and what is known of it. */
    static final class Name {
        private final SerializableString spelling;

        /** The field whose own name it is. */
        final @Nullable Field field;

        /** Whether the name is known to be irrelevant, in every record. */
        boolean isOfNoUse;

        private @Nullable Name follower;

        private Name(SerializableString spelling, @Nullable Field field) {
            this.spelling = spelling;
            this.field = field;
        }

        String text() {
            return spelling.getValue();
        }
    }

    private final Name[] own;

    /** Filled when a name first comes out of the predicted order. */
    private final Map<String, Name> byText = new HashMap<>();

    private @Nullable Name first;
    private @Nullable Name last;

    /** Takes the fields that go by their own names. */
    NameOrder(List<Field> fields) {
        own = new Name[fields.size()];
        for (int place = own.length - 1; place >= 0; place--) {
            own[place] = new Name(fields.get(place).jsonName(), fields.get(place));
            own[place].follower = first;
            first = own[place];
        }
    }

    /** Moves a parser to the next name of its object and returns that, or to the object's end and returns null. */
    @Nullable
    Name next(JsonParser parser) throws IOException {
        Name expected = last == null ? first : last.follower;
        if (expected == null) {
            parser.nextToken();
        } else if (parser.nextFieldName(expected.spelling)) {
            last = expected;
            return expected;
        }
        last = parser.currentToken() == JsonToken.FIELD_NAME ? unexpected(parser.currentName()) : null;
        return last;
    }

    private Name unexpected(String text) {
        for (int place = byText.size(); place < own.length; place++) {
            byText.put(own[place].text(), own[place]);
        }
        Name name = byText.get(text);
        if (name == null) {
            name = new Name(new SerializedString(text), null);
            if (byText.size() >= MOST_NAMES || text.length() > LONGEST_NAME || !Text.isWhole(text)) {
                return name;
            }
            byText.put(text, name);
        }
        if (last == null) {
            first = name;
        } else {
            last.follower = name;
        }
        return name;
    }
}
