package io.cacheport.server.cli;

import io.cacheport.format.common.Body;
import io.cacheport.format.file.Unpacking;
import io.cacheport.infer.SheetInference;
import io.cacheport.server.Failure;
import io.cacheport.table.Limits;
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "infer",
        description = "Prints a property sheet for a sample file in CSV, TSV, JSON, XML, .xlsx or .properties.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Infer implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Parameters(paramLabel = "FILE", description = "The sample.")
    private Path file;

    @Option(
            names = "--charset",
            paramLabel = "NAME",
            converter = MessageCommand.Charsets.class,
            description = "The charset of the file. Default: UTF-8.")
    private @Nullable Charset charset;

    @Option(names = "--tab", paramLabel = "NAME", description = "The worksheet, in a workbook with data in several.")
    private @Nullable String tab;

    @Option(names = "--source", description = "Make the file the sheet's source. Save the sheet in the current folder.")
    private boolean source;

    @Override
    public Integer call() throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new Failure(file + ": no such file");
        }
        if (Files.size(file) > Limits.MESSAGE_BYTES) {
            throw new Failure(
                    file + " is over " + (Limits.MESSAGE_BYTES >> 20) + " MiB; give a part of it as the sample");
        }
        try {
            main.out.print(SheetInference.of(
                    file.getFileName().toString(),
                    new Body.Bytes(() -> Files.newInputStream(file), charset),
                    source ? "file:" + file : null,
                    Unpacking.of(tab, true, bytes -> {})));
            return Main.OK;
        } catch (ValueException e) {
            throw new Failure(file + " " + e.getMessage(), e);
        }
    }
}
