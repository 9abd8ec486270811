package io.cacheport.server.cli;

import io.cacheport.format.MessageSchemas;
import io.cacheport.sheet.Sheet;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "schema", description = "Prints the JSON Schema or the XSD of a cache's messages.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class PrintSchema implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Parameters(paramLabel = "SHEET", description = "The cache's property sheet.")
    private Path sheetFile;

    @Option(names = "--xsd", description = "Prints the XSD.")
    private boolean xsd;

    @Option(names = "--namespace", paramLabel = "URI", description = "The XSD's namespace. By default it has none.")
    private @Nullable String namespace;

    @Override
    public Integer call() {
        MessageSchemas schemas = new MessageSchemas(Sheet.read(sheetFile));
        main.out.print(xsd ? schemas.xsd(Objects.requireNonNullElse(namespace, "")) : schemas.jsonSchema());
        return Main.OK;
    }
}
