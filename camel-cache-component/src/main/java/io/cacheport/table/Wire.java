package io.cacheport.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The compact form in which requests and their answers cross the network. */
public final class Wire {
    private static final Action[] ACTIONS = Action.values();

    /** Writes one value. */
    public interface Writer<T> {
        /** Writes the value. */
        void write(DataOutput out, T value) throws IOException;
    }

    /** Reads one value. */
    public interface Reader<T> {
        /** Reads the value. */
        T read(DataInput in) throws IOException;
    }

    private Wire() {}

    /** Writes text of any length. */
    public static void writeText(DataOutput out, String text) throws IOException {
        byte[] utf8 = text.getBytes(UTF_8);
        out.writeInt(utf8.length);
        out.write(utf8);
    }

    /** Reads text. */
    public static String readText(DataInput in) throws IOException {
        byte[] utf8 = new byte[in.readInt()];
        in.readFully(utf8);
        return new String(utf8, UTF_8);
    }

    /** Writes a list. */
    public static <T> void writeList(DataOutput out, List<T> list, Writer<T> writer) throws IOException {
        out.writeInt(list.size());
        for (T item : list) {
            writer.write(out, item);
        }
    }

    /** Reads a list. */
    public static <T> List<T> readList(DataInput in, Reader<T> reader) throws IOException {
        int size = in.readInt();
        if (size == 0) {
            return List.of();
        }
        List<T> list = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            list.add(reader.read(in));
        }
        return list;
    }

    /** Writes a value that may be absent. */
    public static <T> void writeOptional(DataOutput out, @Nullable T value, Writer<T> writer) throws IOException {
        out.writeBoolean(value != null);
        if (value != null) {
            writer.write(out, value);
        }
    }

    /** Reads a value that may be absent. */
    public static <T> @Nullable T readOptional(DataInput in, Reader<T> reader) throws IOException {
        return in.readBoolean() ? reader.read(in) : null;
    }

    /** Writes a request. */
    public static void writeRequest(DataOutput out, Request request) throws IOException {
        writeSteps(out, request.steps());
        out.writeLong(request.replyRoom().bytes());
        out.writeInt(request.replyRoom().perRow());
    }

    /** Writes what a request asks. */
    public static void writeSteps(DataOutput out, List<Step> steps) throws IOException {
        writeList(out, steps, Wire::writeStep);
    }

    /** Reads a request. */
    public static Request readRequest(DataInput in) throws IOException {
        return new Request(readList(in, Wire::readStep), new ReplyRoom(in.readLong(), in.readInt()));
    }

    private static void writeStep(DataOutput out, Step step) throws IOException {
        out.writeInt(step.index());
        step.entry().write(out);
        if (step instanceof Step.Write write) {
            out.writeByte('W');
            writeList(out, write.unset(), DataOutput::writeInt);
        } else if (step instanceof Step.Find find) {
            out.writeByte('F');
            writeList(out, find.ignored(), Wire::writeText);
        } else if (step instanceof Step.Delete delete) {
            out.writeByte('D');
            writeList(out, delete.ignored(), Wire::writeText);
        } else if (step instanceof Step.Swap swap) {
            out.writeByte('S');
            writeOptional(out, swap.expected(), Wire::writeEntry);
        } else if (step instanceof Step.Fill fill) {
            out.writeByte('L');
            out.writeLong(fill.version());
        } else {
            out.writeByte('R');
        }
    }

    private static Step readStep(DataInput in) throws IOException {
        int index = in.readInt();
        Entry entry = Entry.read(in);
        return switch (in.readByte()) {
            case 'W' -> new Step.Write(index, entry, readList(in, DataInput::readInt));
            case 'F' -> new Step.Find(index, entry, readList(in, Wire::readText));
            case 'D' -> new Step.Delete(index, entry, readList(in, Wire::readText));
            case 'S' -> new Step.Swap(index, entry, readOptional(in, Entry::read));
            case 'L' -> new Step.Fill(index, entry, in.readLong());
            case 'R' -> new Step.Reserve(index, entry);
            default -> throw new IOException("A step of an unknown kind; do all servers run the same Cacheport?");
        };
    }

    /** Writes an outcome. */
    public static void writeOutcome(DataOutput out, Outcome outcome) throws IOException {
        writeList(out, outcome.rows(), Wire::writeRow);
        writeList(out, outcome.departed(), Wire::writeRow);
        out.writeLong(outcome.version());
    }

    /** Reads an outcome. */
    public static Outcome readOutcome(DataInput in) throws IOException {
        return new Outcome(readList(in, Wire::readRow), readList(in, Wire::readRow), in.readLong());
    }

    @SuppressWarnings("EnumOrdinal") // read back by the same release, and never stored
    private static void writeRow(DataOutput out, Row row) throws IOException {
        out.writeInt(row.index());
        out.writeByte(row.action().ordinal());
        row.entry().write(out);
        writeList(out, row.ignored(), Wire::writeText);
    }

    private static Row readRow(DataInput in) throws IOException {
        return new Row(in.readInt(), ACTIONS[in.readByte()], Entry.read(in), readList(in, Wire::readText));
    }

    /** Writes a fault. */
    public static void writeFault(DataOutput out, Fault fault) throws IOException {
        writeOptional(out, fault.index(), DataOutput::writeInt);
        writeText(out, fault.code().name());
        writeOptional(out, fault.field(), Wire::writeText);
        writeText(out, fault.reason());
    }

    /** Reads a fault. */
    public static Fault readFault(DataInput in) throws IOException {
        return new Fault(
                readOptional(in, DataInput::readInt),
                Fault.Code.valueOf(readText(in)),
                readOptional(in, Wire::readText),
                readText(in));
    }

    /** Writes a page. */
    public static void writePage(DataOutput out, Page page) throws IOException {
        writeList(out, page.entries(), Wire::writeEntry);
        writeOptional(out, page.next(), Wire::writePlace);
    }

    /** Reads a page. */
    public static Page readPage(DataInput in) throws IOException {
        return new Page(readList(in, Entry::read), readOptional(in, Wire::readPlace));
    }

    /** Writes a place in a walk. */
    public static void writePlace(DataOutput out, Page.Place place) throws IOException {
        out.writeBoolean(place instanceof Page.ByAge);
        if (place instanceof Page.ByAge byAge) {
            out.writeLong(byAge.stamp());
            byAge.hint().write(out);
        } else {
            ((Page.ByKey) place).key().write(out);
        }
    }

    /** Reads a place in a walk. */
    public static Page.Place readPlace(DataInput in) throws IOException {
        return in.readBoolean() ? new Page.ByAge(in.readLong(), Entry.read(in)) : new Page.ByKey(Entry.read(in));
    }

    private static void writeEntry(DataOutput out, Entry entry) throws IOException {
        entry.write(out);
    }
}
