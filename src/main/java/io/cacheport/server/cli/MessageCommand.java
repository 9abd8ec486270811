package io.cacheport.server.cli;

import io.cacheport.camel.Port;
import io.cacheport.value.Words;
import java.nio.charset.Charset;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.TypeConversionException;

/** What {@code send} and {@code apply} have in common: the files, how to read them, and how to show the replies. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class MessageCommand implements Callable<Integer> {
    enum Print {
        TABLE,
        JSON
    }

    @ParentCommand
    private Main main;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "[PORT:]FILE",
            description =
                    "Each is one message, to input unless a port is named. - is standard input; clear: needs no file.")
    private List<String> files;

    @Option(
            names = "--charset",
            paramLabel = "NAME",
            converter = Charsets.class,
            description = "The charset of the files. Default: UTF-8.")
    @Nullable
    Charset charset;

    @Option(names = "--key", paramLabel = "KEY", description = "The key of a document.")
    @Nullable
    String key;

    @Option(
            names = "--print",
            paramLabel = "table|json",
            description = "How to show replies. Default: a table on a terminal, else a line of JSON each.")
    private @Nullable Print print;

    /** Checks all the files, so that a misspelt one is found before any message has taken effect. */
    List<MessageFile> messages(List<Port> ports) {
        return files.stream().map(file -> MessageFile.parse(file, ports)).toList();
    }

    ReplyPrinter printer() {
        return new ReplyPrinter(main.out, print == null ? onTerminal("cacheport.table") : print == Print.TABLE);
    }

    Progress progress(MessageFile message) {
        return new Progress(onTerminal("cacheport.progress") ? main.err : null, message);
    }

    /** The launcher says which streams are terminals. Java itself knows only whether both input and output are. */
    private static boolean onTerminal(String property) {
        return Boolean.parseBoolean(System.getProperty(property, String.valueOf(hasConsole())));
    }

    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other test
    private static boolean hasConsole() {
        return System.console() != null;
    }

    static final class Charsets implements ITypeConverter<Charset> {
        @Override
        public Charset convert(String name) {
            try {
                return Charset.forName(name);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(Words.quote(name) + " is no charset such as UTF-8 or windows-1252");
            }
        }
    }
}
