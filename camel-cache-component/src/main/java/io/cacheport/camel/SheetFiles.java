package io.cacheport.camel;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.util.FileUtil;

/** Reads property sheets from files, folders and the class path. */
public final class SheetFiles {
    /** The files of a folder that are sheets: no hidden ones, and not the schema that an editor needs. */
    private static final Pattern SHEET_IN_FOLDER = Pattern.compile("(?i)[^.].*(?<!\\.schema)\\.json");

    private SheetFiles() {}

    /**
     * Reads each file, and every {@code .json} file directly in each folder.
     *
     * @throws SheetException with the faults of all of them
     */
    public static List<Sheet> read(List<Path> filesOrFolders) {
        List<Sheet> sheets = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        Map<String, Path> origins = new HashMap<>();
        for (Path file : filesOrFolders.stream()
                .flatMap(path -> files(path, faults))
                .distinct()
                .toList()) {
            try {
                Sheet sheet = Sheet.read(file);
                Path other = origins.putIfAbsent(sheet.name(), file);
                if (other != null) {
                    faults.add(
                            file + ": the name \"" + sheet.name() + "\" is taken by " + other + "; rename one of them");
                }
                sheets.add(sheet);
            } catch (SheetException e) {
                faults.addAll(e.faults());
            }
        }
        if (!faults.isEmpty()) {
            throw new SheetException(faults);
        }
        return sheets;
    }

    private static Stream<Path> files(Path path, List<String> faults) {
        if (!Files.isDirectory(path)) {
            return Stream.of(path.normalize());
        }
        try {
            List<Path> files = inFolder(path);
            if (files.isEmpty()) {
                faults.add(path + ": the folder has no .json file");
            }
            return files.stream();
        } catch (IOException e) {
            faults.add(path + ": can't be read: " + e.getMessage());
            return Stream.empty();
        }
    }

    /** Returns the files of a folder that count as sheets, by name. */
    public static List<Path> inFolder(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.filter(file -> SHEET_IN_FOLDER
                            .matcher(file.getFileName().toString())
                            .matches())
                    .map(Path::normalize)
                    .sorted()
                    .toList();
        }
    }

    /**
     * Reads comma-separated locations. A location with no scheme is a file or folder if that exists, else a class path
     * resource.
     */
    static List<Sheet> read(CamelContext context, String locations) {
        List<Path> paths = new ArrayList<>();
        List<Sheet> sheets = new ArrayList<>();
        for (String location : Stream.of(locations.split(",", -1))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList()) {
            if (location.startsWith("file:")) {
                paths.add(pathOf(location));
            } else if (!ResourceHelper.hasScheme(location) && Files.exists(Path.of(location))) {
                paths.add(Path.of(location));
            } else {
                sheets.addAll(resources(context, location));
            }
        }
        sheets.addAll(read(paths));
        return sheets;
    }

    /** Returns the path of a location, which may start with {@code file:}. */
    public static Path pathOf(String location) {
        return Path.of(location.replaceFirst("^file:(//)?", ""));
    }

    private static List<Sheet> resources(CamelContext context, String location) {
        List<Sheet> sheets = new ArrayList<>();
        try {
            boolean isFolder = !location.endsWith(".json");
            String pattern = isFolder ? location.replaceFirst("/?$", "/*.json") : location;
            for (Resource resource :
                    PluginHelper.getPackageScanResourceResolver(context).findResources(pattern)) {
                String name = FileUtil.stripPath(resource.getLocation());
                if (resource.exists()
                        && (!isFolder || SHEET_IN_FOLDER.matcher(name).matches())) {
                    try (InputStream in = resource.getInputStream()) {
                        sheets.add(Sheet.read(in.readAllBytes(), resource.getLocation()));
                    }
                }
            }
        } catch (SheetException e) {
            throw e;
        } catch (Exception e) {
            throw new SheetException(List.of(location + ": can't be read: " + e.getMessage()));
        }
        if (sheets.isEmpty()) {
            throw new SheetException(List.of(location + ": no such file"));
        }
        return sheets;
    }
}
