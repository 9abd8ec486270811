package io.cacheport.camel.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.util.SensitiveUtils;

/**
 * Keeps the password of a source's or loader's URI out of failures. Camel and the JDK quote a URI that they can't parse, and
 * may have cut, encoded or reordered it by then. So each word of the password is hidden wherever it turns up.
 */
final class UriSecrets {
    /** The password runs to the last {@code @}, as a faulty one may hold any character. The scheme may be missing. */
    private static final List<Pattern> PASSWORDS =
            List.of(Pattern.compile("(?s)^[^\\s/]*/+[^/:]*:(.*)@"), Pattern.compile("(?s)^(?!sql:)[^:/]*:([^/].*)@"));

    /**
     * A well-formed URL with a path, up to its options. A later {@code @} is in an option's value, and does not end a
     * password.
     */
    private static final Pattern BEFORE_OPTIONS =
            Pattern.compile("\\w+://(?:[^/?#@]*@)?(?:[\\w.-]+|\\[[^]]+])(?::\\d{1,5})?/[^?@]*(?=\\?[\\w.-]+=)");

    private static final Pattern OPTION = Pattern.compile("(?s)[?&;]([\\w.-]+)=(.*?)(?=[&;][\\w.-]+=|$)");
    private static final Pattern SECRET_NAME = Pattern.compile("(?i)pass|pwd|secret|token|sig|key$");
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");

    /**
     * A shorter word is hidden only where it stands alone. Otherwise hiding it would take letters out of unrelated
     * words.
     */
    private static final int SHORTEST_INSIDE_OTHERS = 4;

    private final Pattern words;

    /** Takes a URI as the sheet has it, with any placeholders. */
    UriSecrets(CamelContext context, String uri) {
        words = Pattern.compile(Stream.of(uri.replaceAll("\\{\\{.*?}}", ""), resolved(context, uri))
                .flatMap(each -> secretsOf(each.strip()).stream())
                .flatMap(secret -> Stream.of(secret, secret.replaceAll("%\\p{XDigit}{2}", " ")))
                .flatMap(secret -> WORD.matcher(secret).results().map(MatchResult::group))
                .flatMap(word -> Stream.of(word, URLEncoder.encode(word, UTF_8)))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(word -> word.length() < SHORTEST_INSIDE_OTHERS ? "(?:\\b|(?<=%..))" + word + "\\b" : word)
                .collect(Collectors.collectingAndThen(
                        Collectors.joining("|"), any -> any.isEmpty() ? "(?!)" : "(?iu)" + any)));
    }

    private static String resolved(CamelContext context, String uri) {
        try {
            return context.resolvePropertyPlaceholders(uri);
        } catch (RuntimeException e) {
            return ""; // then the failure quotes the URI as it is written
        }
    }

    private static List<String> secretsOf(String uri) {
        List<String> secrets = new ArrayList<>();
        Matcher sound = BEFORE_OPTIONS.matcher(uri);
        // An option's value may be a URL with a password of its own.
        for (String part : sound.lookingAt() ? List.of(sound.group(), uri.substring(sound.end())) : List.of(uri)) {
            PASSWORDS.forEach(shape -> shape.matcher(part).results().forEach(found -> secrets.add(found.group(1))));
        }
        OPTION.matcher(uri)
                .results()
                .filter(option -> SECRET_NAME.matcher(option.group(1)).find()
                        || SensitiveUtils.containsSensitive(option.group(1)))
                .forEach(option -> secrets.add(option.group(2)));
        return secrets;
    }

    /**
     * Returns the failure if nothing in it shows a secret. Otherwise returns a copy of it and its causes, with secrets
     * hidden.
     */
    Exception hideIn(Exception failure) {
        return shows(failure, newIdentitySet()) ? copy(failure, newIdentitySet()) : failure;
    }

    String hideIn(String text) {
        return words.matcher(text).replaceAll("***");
    }

    private boolean shows(Throwable failure, Set<Throwable> seen) {
        return seen.add(failure)
                && ((failure.getMessage() != null
                                && words.matcher(failure.getMessage()).find())
                        || Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
                                .anyMatch(other -> shows(other, seen)));
    }

    private Exception copy(Throwable failure, Set<Throwable> seen) {
        seen.add(failure);
        Throwable cause = failure.getCause();
        Exception copy = new Exception(
                failure.getMessage() == null ? failure.getClass().getSimpleName() : hideIn(failure.getMessage()),
                cause == null || seen.contains(cause) ? null : copy(cause, seen));
        copy.setStackTrace(failure.getStackTrace());
        return copy;
    }

    private static Set<Throwable> newIdentitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }
}
