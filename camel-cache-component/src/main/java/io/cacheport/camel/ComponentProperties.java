package io.cacheport.camel;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.camel.CamelContext;
import org.apache.camel.PropertyBindingException;
import org.apache.camel.support.PropertyBindingSupport;
import org.apache.camel.util.StringHelper;
import org.jspecify.annotations.Nullable;

/**
 * The properties {@code camel.component.cache.*}. Camel Main and Quarkus bind them, and refuse one that is no option.
 * Spring Boot leaves both to a component's starter. This class does them in a starter's place, for the options that the
 * component's generated metadata lists.
 */
final class ComponentProperties {
    private static final String PREFIX = "camel.component.cache.";
    private static final List<Option> OPTIONS = readOptions();

    private record Option(String name, @Nullable String defaultValue, boolean isAutowired) {
        String key() {
            return StringHelper.camelCaseToDash(name);
        }
    }

    private ComponentProperties() {}

    private static List<Option> readOptions() {
        try (InputStream json = CacheComponent.class.getResourceAsStream("/META-INF/io/cacheport/camel/cache.json")) {
            JsonNode options = new ObjectMapper().readTree(json).path("componentProperties");
            return options.properties().stream()
                    .map(option -> new Option(
                            option.getKey(),
                            option.getValue().path("defaultValue").asText(null),
                            option.getValue().path("autowired").asBoolean()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the property of an option, spelt as {@code server-id} is, or null if it is absent or blank. */
    static @Nullable String get(CamelContext context, String key) {
        return context.getPropertiesComponent()
                .resolveProperty(PREFIX + key)
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .orElse(null);
    }

    /**
     * Sets each option that has a property, unless it has been set in Java.
     *
     * @throws IllegalArgumentException if a property is no option, or has a value that its option can't take
     */
    static void bind(CacheComponent component) {
        CamelContext context = component.getCamelContext();
        namesInSpring(context).forEach(ComponentProperties::checkName);
        for (Option option : OPTIONS) {
            String value = get(context, option.key());
            if (value != null && hasDefault(component, option)) {
                set(component, option, value);
            }
        }
    }

    /** Returns the component's properties that a Spring application has, as they were written. */
    static List<String> namesInSpring(CamelContext context) {
        if (context.getClassResolver().resolveClass(SpringProperties.ENVIRONMENT_CLASS) == null) {
            return List.of();
        }
        return SpringProperties.names(context).stream()
                .filter(name -> name.replace('_', '.').regionMatches(true, 0, PREFIX, 0, PREFIX.length()))
                .toList();
    }

    /** Spring takes {@code server-id}, {@code serverId} and, from the environment, {@code SERVER_ID} for one name. */
    private static void checkName(String property) {
        if (property.endsWith("]")) {
            throw new IllegalArgumentException(
                    property + " is part of a list; give one text, with commas between its values");
        }
        String key = property.substring(PREFIX.length());
        if (OPTIONS.stream().noneMatch(option -> option.name().equalsIgnoreCase(key.replaceAll("[-_]", "")))) {
            List<String> keys = OPTIONS.stream().map(Option::key).toList();
            throw new IllegalArgumentException(property + " is no option of the cache component; "
                    + Words.didYouMean(key.toLowerCase(Locale.ROOT), keys));
        }
    }

    /** Camel autowires first, so the default of such an option is the bean that Camel has found. */
    private static boolean hasDefault(CacheComponent component, Option option) {
        CacheComponentConfigurer configurer = new CacheComponentConfigurer();
        Object value = configurer.getOptionValue(component, option.name(), false);
        if (value == null || !option.isAutowired()) {
            return Objects.equals(Objects.toString(value, null), option.defaultValue());
        }
        Class<?> type = configurer.getOptionType(option.name(), false);
        return value.equals(component.getCamelContext().getRegistry().findSingleByType(type));
    }

    private static void set(CacheComponent component, Option option, String text) {
        CacheComponentConfigurer configurer = new CacheComponentConfigurer();
        Class<?> type = configurer.getOptionType(option.name(), false);
        try {
            Object value = text;
            if (type == Integer.class) {
                value = Integer.valueOf(text); // Camel would make some number of any text, as of a duration
            } else if (option.isAutowired() && !text.startsWith("#")) {
                value = "#" + text;
            }
            PropertyBindingSupport.build()
                    .withConfigurer(configurer)
                    .withMandatory(true)
                    .bind(component.getCamelContext(), component, option.name(), value);
        } catch (PropertyBindingException | NumberFormatException e) {
            String needed = option.isAutowired()
                    ? "name a bean of type " + type.getSimpleName()
                    : type == boolean.class ? "be true or false" : "be a number";
            throw new IllegalArgumentException(
                    PREFIX + option.key() + " must " + needed + ", but is " + Words.quote(text), e);
        }
    }
}
