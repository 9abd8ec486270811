package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.server.Durations;
import io.cacheport.server.Failure;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code cacheport} command. Results go to standard output, and all else to standard error. */
@Command(
        name = "cacheport",
        description = "An exact lookup table for message flows.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        sortOptions = false,
        subcommands = {
            Demo.class,
            Serve.class,
            Send.class,
            Apply.class,
            Check.class,
            Infer.class,
            PrintSchema.class,
            UserCommands.class
        })
public final class Main {
    static final int OK = 0;
    static final int REJECTED = 1;
    static final int FAULT = 2;

    final PrintStream out;
    final PrintStream err;

    private Main(PrintStream out, PrintStream err) {
        this.out = out;
        this.err = err;
    }

    /** Runs a command, and exits with 0, with 1 if a message was rejected, or with 2 for any other fault. */
    public static void main(String[] args) {
        PrintStream out = new PrintStream(
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16), false, UTF_8);
        System.exit(run(System.getenv(), out, System.err, args));
    }

    /** Runs a command with these {@code CACHEPORT_} variables, and returns its exit status. */
    public static int run(Map<String, String> environment, PrintStream out, PrintStream err, String... args) {
        Main main = new Main(out, err);
        try {
            return new CommandLine(main)
                    .setOut(new PrintWriter(out, true, UTF_8))
                    .setErr(new PrintWriter(err, true, UTF_8))
                    .setExpandAtFiles(false)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .registerConverter(Duration.class, Durations::parse)
                    .setDefaultValueProvider(argument -> variable(environment, argument))
                    .setParameterExceptionHandler((e, given) -> main.misused(e))
                    .setExecutionExceptionHandler((e, command, parsed) -> main.failed(e))
                    .execute(args);
        } catch (OutOfMemoryError e) {
            return main.failed(new Failure("The heap is too small; give Java more, as in JAVA_OPTS=-Xmx2g", e));
        } finally {
            out.flush();
        }
    }

    private static @Nullable String variable(Map<String, String> environment, ArgSpec argument) {
        if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return null;
        }
        // CACHEPORT_JOIN is for the cluster's --join, not for the --join of a message.
        if (option.longestName().equals("--join") && option.command().userObject() instanceof MessageCommand) {
            return null;
        }
        String value = environment.get("CACHEPORT_"
                + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT));
        return value == null || value.isBlank() ? null : value;
    }

    private int misused(ParameterException e) {
        CommandLine command = e.getCommandLine();
        if (command.getParent() == null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(command.getErr());
        } else {
            err.println(e.getMessage() + "; see " + command.getCommandSpec().qualifiedName() + " --help");
        }
        return FAULT;
    }

    int failed(Exception e) {
        LoggerFactory.getLogger(Main.class).debug("The command failed", e);
        out.flush();
        err.println(Failure.explain(e));
        return FAULT;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Cacheport "
                        + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
