package io.cacheport.camel;

import io.cacheport.value.Words;
import org.apache.camel.Expression;
import org.apache.camel.Predicate;
import org.apache.camel.support.LanguageSupport;

/**
 * The Camel language {@code cache}. It takes what follows {@code cache:} in a {@code get} endpoint, without
 * {@code :get}. As an expression it is that endpoint's result, and as a predicate whether there is an entry.
 *
 * <pre>{@code
 * .filter(language("cache", "blocked?key=${header.address}"))
 * }</pre>
 */
public final class CacheLanguage extends LanguageSupport {
    /** For Camel, which finds the language by its name. */
    public CacheLanguage() {}

    @Override
    public Predicate createPredicate(String text) {
        return lookup(text);
    }

    @Override
    public Expression createExpression(String text) {
        return lookup(text);
    }

    private static LookupExpression lookup(String text) {
        String[] parts = text.strip().split("\\?", 2);
        if (parts.length < 2 || parts[0].isEmpty() || parts[0].contains(":")) {
            throw new IllegalArgumentException("The language cache takes a cache's name and the options of get, such as"
                    + " blocked?key=${header.address}, but has " + Words.quote(text));
        }
        return new LookupExpression("cache:" + parts[0] + ":get?" + parts[1]);
    }
}
