package io.cacheport.server.cli;

import io.cacheport.camel.Port;
import io.cacheport.format.Format;
import io.cacheport.format.file.Unpacked;
import io.cacheport.server.Failure;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@code [PORT:]FILE} argument.
 *
 * @param name the file, {@code -} for standard input, or empty for a message with no body
 */
record MessageFile(Port port, String name) {
    private static final String STANDARD_INPUT = "-";

    /** A port has at least two letters, so that a drive letter is not taken for one. */
    private static final Pattern WITH_PORT = Pattern.compile("([a-zA-Z]{2,}):(.*)");

    /**
     * Reads an argument.
     *
     * @param ports the cache's ports, of which the first is the default
     * @throws Failure if the cache lacks the port, or the file can't be read
     */
    static MessageFile parse(String argument, List<Port> ports) {
        Matcher parts = WITH_PORT.matcher(argument);
        MessageFile message = new MessageFile(ports.get(0), argument);
        if (parts.matches()) {
            List<String> names = ports.stream().map(Port::toString).toList();
            int place = names.indexOf(Words.fold(parts.group(1)));
            if (place >= 0) {
                message = new MessageFile(ports.get(place), parts.group(2));
            } else if (!Files.exists(Path.of(argument))) {
                throw new Failure(argument + ": the cache has no port " + Words.quote(parts.group(1)) + "; it has "
                        + String.join(", ", names));
            }
        }
        Path path = message.path();
        if (path != null && (Files.isDirectory(path) || !Files.isReadable(path))) {
            throw new Failure(path + ": "
                    + (Files.isDirectory(path)
                            ? "a folder, not a file"
                            : Files.exists(path) ? "can't be read" : "no such file"));
        }
        return message;
    }

    @Nullable
    Path path() {
        return name.isEmpty() || name.equals(STANDARD_INPUT) ? null : Path.of(name);
    }

    InputStream open() throws IOException {
        Path path = path();
        return path != null ? Files.newInputStream(path) : name.isEmpty() ? InputStream.nullInputStream() : System.in;
    }

    /** Returns what the extension and the charset say, if they say anything. */
    @Nullable
    String contentType(@Nullable Charset charset) {
        String inner = Unpacked.withoutGzip(name);
        Format named = Words.fold(inner).endsWith(".txt") ? Format.TSV : Format.named(null, inner);
        String type =
                named != null ? named.contentType() : Unpacked.hasPropertiesName(inner) ? Unpacked.PROPERTIES : null;
        return charset == null ? type : Objects.requireNonNullElse(type, "text/plain") + "; charset=" + charset.name();
    }

    @Override
    public String toString() {
        return port + ":" + name;
    }
}
