package io.cacheport.server.cli;

import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.server.cli.ReplyPrinter.Print;
import io.cacheport.value.Words;
import java.nio.charset.Charset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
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

    @ParentCommand
    private Main main;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "[PORT:]FILE",
            description =
                    "Each is one message, to input unless a port is named. - is standard input; clear: and refresh: need no file.")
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
            paramLabel = "table|json|own",
            description =
                    "How to show replies; own is each file's own format. Default: a table on a terminal, else a line of JSON each.")
    private @Nullable Print print;

    @Option(
            names = "--records",
            paramLabel = "PATH",
            description = "Where the entries or records are, such as /order/lines.")
    private @Nullable String records;

    @Option(names = "--tab", paramLabel = "NAME", description = "The worksheet, in a workbook with data in several.")
    private @Nullable String tab;

    @Option(
            names = "--join",
            paramLabel = "FIELD:PATH,...",
            description = "For enrich: where a record has the key fields or indexed fields.")
    private @Nullable String join;

    @Option(
            names = "--into",
            paramLabel = "NAME",
            description = "For enrich: the member or element that takes the data, or what new columns start with.")
    private @Nullable String into;

    @Option(
            names = "--fields",
            paramLabel = "FIELD[:NAME],...",
            description = "For enrich: the fields to set, each perhaps under another name. Default: the data fields.")
    private @Nullable String fields;

    @Option(
            names = "--matches",
            paramLabel = "one|all",
            description = "For enrich: all sets a list of every match, which --into names. Default: one.")
    private @Nullable String matches;

    @Option(
            names = "--default",
            paramLabel = "FIELD=VALUE",
            description =
                    "For enrich: what to set after a miss, or where the entry has no value. Give it once for each field.")
    private @Nullable Map<String, String> defaults;

    @Option(
            names = {"--onMiss", "--on-miss"},
            paramLabel = "keep|reject",
            description = "For enrich: what a miss does. Default: keep.")
    private @Nullable String onMiss;

    @Option(
            names = {"--allowEmpty", "--allow-empty"},
            arity = "0",
            description = "For replace: let a file with no entries empty the table.")
    private @Nullable Boolean allowEmpty;

    @Option(
            names = {"--maxDeletes", "--max-deletes"},
            paramLabel = "LIMIT",
            description = "For replace: the most entries that it may delete, as a number or a share.")
    private @Nullable String maxDeletes;

    @Option(
            names = {"--forgetIds", "--forget-ids"},
            arity = "0",
            description = "For clear: forget request ids and offsets too.")
    private @Nullable Boolean forgetIds;

    @Option(
            names = {"--escapeFormulas", "--escape-formulas"},
            arity = "1",
            paramLabel = "true|false",
            description = "Whether a reply in CSV guards what a spreadsheet would run. Default: true.")
    private @Nullable Boolean escapeFormulas;

    /** Returns the options that are given, and that are for a message's port. */
    Map<MessageOption, String> options(MessageFile message) {
        Map<MessageOption, String> options = new EnumMap<>(MessageOption.class);
        for (MessageOption option : MessageOption.values()) {
            Object value = switch (option) {
                case RECORDS -> records;
                case TAB -> tab;
                case JOIN -> join;
                case INTO -> into;
                case FIELDS -> fields;
                case MATCHES -> matches;
                case DEFAULTS -> defaults == null ? null : MessageOption.defaults(defaults);
                case MAX_DELETES -> maxDeletes;
                case ON_MISS -> onMiss;
                case ALLOW_EMPTY -> allowEmpty;
                case FORGET_IDS -> forgetIds;
                case ESCAPE_FORMULAS -> escapeFormulas;
            };
            if (value != null && option.ports().contains(message.port())) {
                options.put(option, value.toString());
            }
        }
        return options;
    }

    /** Checks all the files, so that a misspelt one is found before any message has taken effect. */
    List<MessageFile> messages(List<Port> ports) {
        return files.stream().map(file -> MessageFile.parse(file, ports)).toList();
    }

    /** Whether replies are to come in the format of their files, rather than in JSON. */
    boolean keepsFormat() {
        return print == Print.OWN;
    }

    ReplyPrinter printer() {
        Print usual = onTerminal("cacheport.table") ? Print.TABLE : Print.JSON;
        return new ReplyPrinter(main.out, print == null ? usual : print);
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
