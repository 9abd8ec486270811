package io.cacheport.camel;

import java.util.Arrays;
import java.util.List;
import org.apache.camel.CamelContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;

/** Lists a Spring application's properties, which Camel can look up only one by one. Only this class needs Spring for it. */
final class SpringProperties {
    static final String ENVIRONMENT_CLASS = "org.springframework.core.env.ConfigurableEnvironment";

    private SpringProperties() {}

    /** Returns the names as they were written, or none if Spring does not run the context. */
    static List<String> names(CamelContext context) {
        return context.getRegistry().findByType(ConfigurableEnvironment.class).stream()
                .flatMap(environment -> environment.getPropertySources().stream())
                .filter(EnumerablePropertySource.class::isInstance)
                .flatMap(source -> Arrays.stream(((EnumerablePropertySource<?>) source).getPropertyNames()))
                .toList();
    }
}
