package io.cacheport.camel.source;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UriSecretsTest {
    @ParameterizedTest
    @CsvSource({
        "http://host:18750/401?mail=a@b.c,            http://host:18750/401?mail=a@b.c",
        "http://me:hush@host:18750/401?mail=a@b.c,    http://me:***@host:18750/401?mail=a@b.c",
        "http://host:18750/401?mail=a@b.c&token=hush, http://host:18750/401?mail=a@b.c&token=***",
        "http://host:18750/?via=ftp://me:hush@far,    http://host:18750/?via=ftp://me:***@far",
        "http://me:1234/hush@host/401,                http://me:***/***@host/401",
        "http://me:1234?hush=x@host/401,              http://me:***?***=***@host/401",
        "http://me:so/very?hush=x@host/401,           http://me:***/***?***=***@host/401"
    })
    void aPasswordIsHiddenAndAPortIsNot(String uri, String shown) {
        assertThat(new UriSecrets(new DefaultCamelContext(), uri).hideIn(uri)).isEqualTo(shown);
    }
}
