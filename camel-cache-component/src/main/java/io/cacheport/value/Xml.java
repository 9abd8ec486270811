package io.cacheport.value;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import java.io.StringReader;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.codehaus.stax2.XMLInputFactory2;

/** XML as the cache reads it: within our limits, and with nothing ever fetched from outside the text. */
public final class Xml {
    private static final Pattern DECLARATION = Pattern.compile("^\ufeff?\\s*+<\\?xml\\s[^>]*\\?>\\s*");
    private static final Pattern PAST_LIMIT = Pattern.compile("(?i)[\\w ]+ limit \\(\\d+\\) exceeded");

    private Xml() {}

    /**
     * Returns a factory for one document: a factory that is kept would keep every name that it has read.
     *
     * @param deepest the most levels of elements
     * @param longest the most characters in a text or an attribute
     */
    public static XMLInputFactory readers(int deepest, int longest) {
        XMLInputFactory factory = new WstxInputFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
        factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, deepest);
        factory.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, longest);
        factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTE_SIZE, longest);
        return factory;
    }

    /** Whether a reader stopped at one of its limits, rather than at something that is not XML. */
    public static boolean isPastLimit(XMLStreamException e) {
        return PAST_LIMIT.matcher(String.valueOf(e.getMessage())).lookingAt();
    }

    /** Opens the value of an {@code xml} field, at the start of an element that is put around it. */
    public static XMLStreamReader open(String value) throws XMLStreamException {
        XMLStreamReader reader = readers(Json.DEEPEST + 1, Integer.MAX_VALUE)
                .createXMLStreamReader(new StringReader("<value>" + value + "</value>"));
        reader.nextTag();
        return reader;
    }

    /** Returns where the text first has a character that XML 1.0 can't hold, even escaped, or -1. */
    public static int firstUnwritable(String text) {
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            boolean control = c < ' ' && c != '\t' && c != '\n' && c != '\r';
            if (control
                    || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)
                    || c == 0xfffe
                    || c == 0xffff) {
                return i;
            }
            i += Character.charCount(c);
        }
        return -1;
    }

    /** Checks the value of an {@code xml} field. A whole document is taken without its declaration. */
    public static String fragment(String text) {
        String content = DECLARATION.matcher(text).replaceFirst("");
        if (firstUnwritable(content) >= 0) {
            throw ValueException.expected("XML, which has no control characters", text);
        }
        try {
            XMLStreamReader reader = open(content);
            while (reader.hasNext()) {
                reader.next();
            }
            reader.close();
            return content;
        } catch (XMLStreamException e) {
            throw isPastLimit(e)
                    ? ValueException.tooLarge(
                            "is nested more than 100 deep, or has over 1,000 attributes on an element")
                    : ValueException.expected("well-formed XML with no DTD", text);
        }
    }
}
