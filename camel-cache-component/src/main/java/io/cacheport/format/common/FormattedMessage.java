package io.cacheport.format.common;

import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.util.List;

/** One message in a text format. It reads the request, and writes the answer in the same dialect. */
public interface FormattedMessage {

    /**
     * Reads the request.
     *
     * @throws Rejection for anything that is wrong with the body
     * @throws IOException only if the body's source fails
     */
    Request read(RequestBuilder request) throws IOException;

    /**
     * Writes a reply.
     *
     * @throws Rejection if the format can't carry a value, but never for rows that report a change
     */
    CharSequence reply(List<Row> rows) throws IOException;

    /** Returns the most characters that a row of the reply has beside its values, or 0 if that is no more than in JSON. */
    default int rowMarkup() {
        return 0;
    }

    /**
     * Writes the message again, with the data of the rows set on its records.
     *
     * @param rows the answer to what {@link #read} gave for the {@code enrich} port
     * @throws Rejection if the format can't carry a value
     */
    String enriched(List<Row> rows) throws IOException;

    /** Writes the records of {@link #enriched} in JSON. */
    String enrichedAsJson(List<Row> rows) throws IOException;

    /** Writes a rejection. */
    String rejection(List<Fault> faults) throws IOException;
}
