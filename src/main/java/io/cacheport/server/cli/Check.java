package io.cacheport.server.cli;

import io.cacheport.camel.SheetFiles;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "check", description = "Validates property sheets, and names every fault.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Check implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Parameters(arity = "1..*", paramLabel = "SHEET_OR_DIR", description = "Property sheets, or folders of them.")
    private List<Path> sheets;

    @Override
    public Integer call() {
        for (Sheet sheet : SheetFiles.read(sheets)) {
            main.out.println(sheet.name() + ": ok, "
                    + (sheet.kind() == Sheet.Kind.DOCUMENTS
                            ? "documents"
                            : "key " + names(sheet.keyFields())
                                    + (sheet.dataFields().isEmpty() ? "" : ", data " + names(sheet.dataFields()))));
        }
        return Main.OK;
    }

    private static String names(List<Field> fields) {
        return fields.stream().map(Field::name).map(ReplyTable::plain).collect(Collectors.joining(", ", "(", ")"));
    }
}
