package io.cacheport.server.sheets;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The comments in a sheet's file. */
final class SheetComments {
    private static final Pattern STRING_OR_COMMENT =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|//.*|/\\*(?s:.*?)\\*/");

    private SheetComments() {}

    /** Says so if a file has comments that a new text lacks. The sheet that a server shows has none, as they may hold secrets. */
    static Optional<String> loss(Path path, byte[] content) throws IOException {
        Set<String> lost = commentsIn(Files.exists(path) ? Files.readAllBytes(path) : content);
        lost.removeAll(commentsIn(content));
        return lost.isEmpty()
                ? Optional.empty()
                : Optional.of("the sheet's file loses " + lost.size() + (lost.size() == 1 ? " comment" : " comments")
                        + "; to keep comments, start from that file");
    }

    private static Set<String> commentsIn(byte[] text) {
        return STRING_OR_COMMENT
                .matcher(new String(text, StandardCharsets.UTF_8))
                .results()
                .map(found -> found.group().strip())
                .filter(found -> found.startsWith("/"))
                .collect(Collectors.toCollection(HashSet::new));
    }
}
