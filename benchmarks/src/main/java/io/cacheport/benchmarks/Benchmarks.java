package io.cacheport.benchmarks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the named groups of benchmarks, or all, from the project's root, and prints the report. */
public final class Benchmarks {
    private interface Group {
        void run() throws Exception;
    }

    private Benchmarks() {}

    public static void main(String[] names) throws Exception {
        Report report = new Report();
        InProcess inProcess = new InProcess(report);
        Map<String, Group> groups = new LinkedHashMap<>();
        groups.put("batches", inProcess::batches);
        groups.put("shapes", inProcess::shapes);
        groups.put("features", inProcess::features);
        groups.put("singles", inProcess::singles);
        groups.put("routes", inProcess::routes);
        groups.put("hits", new HitRates(report)::run);
        groups.put("enrich", inProcess::enrich);
        groups.put("formats", inProcess::formats);
        groups.put("documents", inProcess::documents);
        groups.put("member", inProcess::member);
        groups.put("cluster", inProcess::cluster);
        groups.put("shards", inProcess::shards);
        groups.put("totals", new LargeTotals(report)::run);
        groups.put("keys", inProcess::keys);
        groups.put("codes", new CodeLookups(report)::run);
        groups.put("persist", inProcess::persist);
        groups.put("stored-documents", new StoredDocuments(report)::run);
        groups.put("sheets", new SheetChanges(report)::run);
        groups.put("kafka", new KafkaCases(report)::run);
        LargeTables tables = new LargeTables(report);
        groups.put("replace", tables::replace);
        groups.put("source", tables::source);
        groups.put("workbook", tables::workbook);
        groups.put("heap", tables::heap);
        groups.put("deletes", new LargeDeletes(report)::run);
        groups.put("wide", new WideSheets(report)::run);
        Transports transports = new Transports(report);
        groups.put("jms", transports::jms);
        groups.put("http", transports::http);
        Processes processes = new Processes(report);
        groups.put("start", processes::start);
        groups.put("restart", processes::restart);
        groups.put("commands", processes::commands);
        if (!groups.keySet().containsAll(List.of(names))) {
            System.err.println("The groups are " + String.join(", ", groups.keySet()));
            System.exit(2);
        }
        if (names.length > 0) {
            groups.keySet().retainAll(List.of(names));
        }
        for (Group group : groups.values()) {
            group.run();
        }
        System.out.println(report);
    }
}
