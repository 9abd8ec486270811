package io.cacheport.format.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.Packing;
import io.cacheport.memory.Spool;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a file holds, as a body that a format can read: the content of a gzip or of a zip of one file, or the cells of a
 * worksheet or of properties. Any other file is its own content.
 *
 * <p>An archive is read to its end before any of it is parsed. So one that is damaged or too large is refused at the speed
 * of unpacking, and with no heap.
 */
public final class Unpacked implements Closeable {
    /** The content type of a {@code .properties} file. */
    public static final String PROPERTIES = "text/x-java-properties";

    private static final Pattern GZIP_EXTENSION = Pattern.compile("(?i)\\.(gz|gzip)$");
    /** What macOS adds to an archive unasked. */
    private static final Pattern CLUTTER = Pattern.compile("(?s)__MACOSX/.*|(.*/)?\\.DS_Store");

    private static final int MOST_NAMES_SHOWN = 12;
    private static final int BUFFER = 64 << 10;
    private static final int TAR_MARK = 257;

    private final Unpacking how;
    private final Deque<Closeable> opened = new ArrayDeque<>();
    private Body body;
    private @Nullable String contentType;
    private @Nullable String name;
    private @Nullable String tab;
    private long size;

    /** Takes a file with what its sender says of it. Nothing is read yet. */
    public Unpacked(Body body, @Nullable String contentType, @Nullable String name, Unpacking how) {
        this.body = body;
        this.contentType = contentType;
        this.name = name;
        this.how = how;
    }

    /** Whether a file needs unpacking. Properties look like any text, so only their content type or name tells. */
    public static boolean isNeeded(Body body, @Nullable String contentType, @Nullable String name) throws IOException {
        return Packing.of(body) != Packing.NONE || isProperties(body, contentType, name);
    }

    private static boolean isProperties(Body body, @Nullable String contentType, @Nullable String name) {
        boolean isNamed = (contentType != null && contentType.contains("java-properties"))
                || (hasPropertiesName(name) && Format.named(contentType, null) == null);
        return isNamed && Format.plainly(body) == null;
    }

    /** Whether a name ends in {@code .properties}. */
    public static boolean hasPropertiesName(@Nullable String name) {
        String extension = ".properties";
        return name != null
                && name.regionMatches(true, name.length() - extension.length(), extension, 0, extension.length());
    }

    /** Returns the name of what a file holds, if that is in gzip, and otherwise its own name. */
    public static String withoutGzip(String name) {
        return GZIP_EXTENSION.matcher(name).replaceFirst("");
    }

    /**
     * Unpacks the file.
     *
     * @throws ValueException if it can't be read, or is too large. The message is meant to follow the file's name
     * @throws CharacterCodingException if it holds properties that are not in the charset of {@link #body}
     */
    public void unpack() throws IOException {
        try {
            unwrap(false);
        } catch (ZipException | EOFException e) {
            throw ValueException.invalid(
                    String.valueOf(e.getMessage()).contains("encrypted")
                            ? "is an archive with a password; unpack it first"
                            : "is an archive that is damaged or cut off (" + Words.quote(String.valueOf(e.getMessage()))
                                    + "); pack it again");
        }
        if (!(body instanceof Body.Grid) && isProperties(body, contentType, name)) {
            Body text = body;
            layOut(true, grid -> PropertiesFile.copy(text, grid));
        }
    }

    /**
     * Unpacks the file for a request.
     *
     * @throws Rejection if it can't be read, or is too large
     */
    public void unpack(RequestBuilder request) throws IOException {
        if (request.intent() == Intent.ENRICH && isNeeded(body, contentType, name)) {
            throw request.reject(
                    Code.MALFORMED,
                    "an archive, a workbook or properties can't be given back enriched; send JSON, XML or CSV");
        }
        try {
            unpack();
        } catch (ValueException e) {
            throw request.reject(e.isTooLarge() ? Code.TOO_LARGE : Code.MALFORMED, "the file " + e.getMessage());
        } catch (CharacterCodingException e) {
            throw MessageRejections.wrongCharset(request, (Body.Bytes) body);
        }
    }

    private void unwrap(boolean isInArchive) throws IOException {
        Packing packing = Packing.of(body);
        if (packing == Packing.COMPOUND) {
            throw ValueException.invalid(
                    "is an .xls workbook, or one with a password; save it as .xlsx with no password, or as CSV");
        } else if (packing == Packing.ZIP) {
            unzip((Body.Bytes) body, isInArchive);
        } else if (packing == Packing.GZIP) {
            Body.Opener packed = ((Body.Bytes) body).source();
            Body.Opener content = () -> Gzip.open(packed.open());
            refuseIfNested(isInArchive);
            measure(content);
            goOnWith(content, name == null ? null : withoutGzip(name));
        }
    }

    private static void refuseIfNested(boolean isInArchive) {
        if (isInArchive) {
            throw ValueException.invalid("is an archive that holds another; unpack it first");
        }
    }

    private void unzip(Body.Bytes bytes, boolean isInArchive) throws IOException {
        // A zip lists its files at its end, so it can't be read as a stream.
        Spool.Content file = out -> {
            try (InputStream in = bytes.source().open()) {
                in.transferTo(out);
            }
        };
        // The charset is for names that are not marked as UTF-8.
        ZipFile zip =
                Spool.byName(file, named -> new ZipFile(named, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE, ISO_8859_1));
        opened.push(zip);
        if (zip.getEntry("[Content_Types].xml") != null) {
            readWorkbook(file, zip);
            return;
        }
        if (zip.getEntry("mimetype") != null && zip.getEntry("content.xml") != null) {
            throw ValueException.invalid("is an OpenDocument file, such as .ods; save it as .xlsx or CSV");
        }
        refuseIfNested(isInArchive);
        ZipEntry entry = onlyFile(zip);
        how.checkSize(entry.getSize());
        Body.Opener content = () -> zip.getInputStream(entry);
        if (measure(content) != entry.getCrc()) {
            throw new ZipException("its checksum is wrong");
        }
        if (Format.named(null, entry.getName()) != null || hasPropertiesName(entry.getName())) {
            contentType = null;
        }
        goOnWith(content, entry.getName());
    }

    private static ZipEntry onlyFile(ZipFile zip) {
        List<? extends ZipEntry> files = zip.stream()
                .filter(entry -> !entry.isDirectory()
                        && !CLUTTER.matcher(entry.getName()).matches())
                .limit(MOST_NAMES_SHOWN + 1)
                .toList();
        if (files.size() != 1) {
            throw ValueException.invalid(
                    files.isEmpty()
                            ? "is a zip with no file in it"
                            : "is a zip of several files, "
                                    + listed(files.stream()
                                            .map(ZipEntry::getName)
                                            .toList())
                                    + "; send one of them, or a zip of just that one");
        }
        return files.get(0);
    }

    static String listed(List<String> names) {
        return String.join(
                        ", ",
                        names.stream().limit(MOST_NAMES_SHOWN).map(Words::quote).toList())
                + (names.size() > MOST_NAMES_SHOWN ? " and more" : "");
    }

    /** Reads content to its end, notes its size, and returns its CRC-32. */
    private long measure(Body.Opener content) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(content.open(), new CRC32())) {
            byte[] buffer = new byte[BUFFER];
            size = in.readNBytes(buffer, 0, BUFFER);
            if (new String(buffer, TAR_MARK, 6, ISO_8859_1).matches("ustar[ \0]") && buffer[TAR_MARK - 1] == 0) {
                throw ValueException.invalid("is a tar archive; send the file that it holds, in gzip if you like");
            }
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                size += read;
                how.checkSize(size);
            }
            return in.getChecksum().getValue();
        }
    }

    private void goOnWith(Body.Opener content, @Nullable String innerName) throws IOException {
        body = new Body.Bytes(content, ((Body.Bytes) body).declared());
        name = innerName;
        unwrap(true);
    }

    private void readWorkbook(Spool.Content file, ZipFile zip) throws IOException {
        try {
            // The reader is optional, so none of its classes is loaded before this check.
            Class.forName("org.dhatim.fastexcel.reader.ReadableWorkbook", false, Unpacked.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw ValueException.invalid("is a workbook, which is read with fastexcel;"
                    + " add org.dhatim:fastexcel-reader to the application, or save the file as CSV");
        }
        WorkbookSurvey survey = new WorkbookSurvey(zip, how);
        how.reserve().accept(survey.heapBytes());
        Spool.Content readable = survey.isStrict() ? out -> StrictWorkbook.copy(zip, out) : file;
        layOut(false, grid -> tab = Worksheets.copy(readable, survey, how.tab(), grid));
    }

    private interface Rows {
        void writeTo(GridWriter grid) throws IOException;
    }

    private void layOut(boolean isPairs, Rows rows) throws IOException {
        Spool spool = new Spool();
        opened.push(spool);
        GridWriter grid = new GridWriter(spool, how);
        rows.writeTo(grid);
        grid.finish();
        size = spool.size();
        body = new Body.Grid(spool::open, isPairs);
    }

    /** Returns the content, which can be read until this is closed. */
    public Body body() {
        return body;
    }

    /** Returns how many bytes the content has, or 0 if the file is its own content. */
    public long size() {
        return size;
    }

    /** Returns the name of the worksheet that was read, if one was. */
    public @Nullable String tab() {
        return tab;
    }

    /** Returns the format of the content: the one that is asked for, unless the content is cells. */
    public Format format(@Nullable Format asked) {
        return body instanceof Body.Grid
                ? Format.CSV
                : asked != null ? asked : Format.ofDocument(contentType, name, body);
    }

    /** Reads the content, once the file is unpacked. */
    public Request read(RequestBuilder request, @Nullable Format asked, FormatOptions options) throws IOException {
        return format(asked).open(request.sheet(), body, options).read(request);
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(opened.toArray(Closeable[]::new));
    }
}
