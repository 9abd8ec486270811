package io.cacheport.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code cacheport.jar} in a folder of its own that holds the sheet. */
record Launcher(Path folder) {
    static final String SHEET = "prices.json";

    static Launcher inNewFolder() throws IOException {
        Path folder = Files.createTempDirectory(Path.of("benchmarks/target"), "run");
        Files.writeString(folder.resolve(SHEET), Work.sheet().build().toJson());
        return new Launcher(folder);
    }

    Process start(String heap, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Jvm.JAVA,
                "-Xmx" + heap,
                "-jar",
                Path.of("src/target/cacheport.jar").toAbsolutePath().toString()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(folder.resolve("log").toFile())
                .start();
    }
}
