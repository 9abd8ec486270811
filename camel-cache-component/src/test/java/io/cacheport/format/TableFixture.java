package io.cacheport.format;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Table;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A real table with nothing but the formats in front of it. JSON is written with single quotes. */
public final class TableFixture {
    public static final Sheet PRICES = sheet("""
            {'name':'sku','type':'string','key':true}, {'name':'region','type':'string','key':true},
            {'name':'price','type':'decimal'}, {'name':'stock','type':'int'}""");
    public static final Sheet TYPES = sheet("""
            {'name':'id','type':'long','key':true}, {'name':'text','type':'string'}, {'name':'flag','type':'boolean'},
            {'name':'small','type':'short'}, {'name':'count','type':'int'}, {'name':'ratio','type':'float'},
            {'name':'weight','type':'double'}, {'name':'amount','type':'decimal'}, {'name':'day','type':'date'},
            {'name':'at','type':'timestamp'}, {'name':'tags','type':'json'}, {'name':'spec','type':'xml'}""");

    public final Sheet sheet;
    private final Table table;

    public TableFixture(Sheet sheet) {
        this.sheet = sheet;
        this.table = new Table(sheet);
    }

    public static Sheet sheet(String fields) {
        return Sheet.parse(json("{'name':'c','fields':[" + fields + "]}"));
    }

    /** Returns the table of some fields, and of more members of the sheet. */
    public static TableFixture of(String fields, String more) {
        return new TableFixture(
                Sheet.parse(json("{'name':'c','fields':[" + fields + "]" + (more.isEmpty() ? "" : "," + more) + "}")));
    }

    public static String json(String text) {
        return text.replace('\'', '"');
    }

    /** Returns an XML message of one entry. */
    public static String cache(String keys, String data) {
        return "<Cache><CacheEntry><Keys>" + keys + "</Keys><Data>" + data + "</Data></CacheEntry></Cache>";
    }

    public static Body bytes(byte[] bytes, Charset declared) {
        return new Body.Bytes(() -> new ByteArrayInputStream(bytes), declared);
    }

    /** Returns the first fault of a call that must be rejected. */
    public static Fault fault(ThrowingCallable call) {
        Rejection rejection = catchThrowableOfType(Rejection.class, call);
        if (rejection == null) {
            throw new AssertionError("The message was not rejected");
        }
        return rejection.faults().get(0);
    }

    public List<Row> apply(Request request) {
        return table.apply(request, 0, Table.GrowthLimit.NONE).rows();
    }

    public String send(Format format, Intent intent, Body body) throws IOException {
        FormattedMessage message = format.open(sheet, body);
        List<Row> rows = apply(message.read(new RequestBuilder(sheet, intent)));
        return intent == Intent.ENRICH
                ? message.enriched(rows)
                : message.reply(rows).toString();
    }

    /** Sends text whose entries lie at a path. */
    public String send(Format format, Intent intent, String records, String text) throws IOException {
        FormattedMessage message =
                format.open(sheet, new Body.Text(text), FormatOptions.at(NodePath.ofRecords(records)));
        return message.reply(apply(message.read(new RequestBuilder(sheet, intent))))
                .toString();
    }

    public String send(Format format, Intent intent, String text) throws IOException {
        return send(format, intent, new Body.Text(text));
    }

    public String send(Format format, String text) throws IOException {
        return send(format, Intent.INPUT, text);
    }

    /** Returns the reply, or the rejection as the format writes it. */
    public String answer(Format format, Intent intent, Body body) throws IOException {
        FormattedMessage message = format.open(sheet, body);
        try {
            List<Row> rows = apply(message.read(new RequestBuilder(sheet, intent)));
            return intent == Intent.ENRICH
                    ? message.enriched(rows)
                    : message.reply(rows).toString();
        } catch (Rejection rejection) {
            return message.rejection(rejection.faults());
        }
    }

    public String answer(Format format, String text) throws IOException {
        return answer(format, Intent.INPUT, new Body.Text(text));
    }

    public String ask(String message) throws IOException {
        return send(Format.JSON, json(message)).replace('"', '\'');
    }

    /** Returns every entry, in key order, with a space between them. */
    public String entries() throws IOException {
        return ask("{'$all':true}")
                .replaceAll("^\\[|}]$", "")
                .replaceAll("(},)?\\{'index':0,'action':'found','entry':", " ")
                .strip();
    }
}
