package io.cacheport.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The figures of one run, as the Markdown tables of docs/performance.md. */
final class Report {
    private final List<String> comparisons = new ArrayList<>(List.of(
            "| Case | Entries a second | p50, µs | p99, µs | Beside | Its entries a second | Ratio |",
            "|---|--:|--:|--:|---|--:|--:|"));
    private final List<String> figures = new ArrayList<>(List.of("| Case | Measured |", "|---|--:|"));

    void compare(String what, Timing ours, String other, Timing its) {
        add(
                comparisons,
                what,
                round(ours.rate()),
                round(ours.p50()),
                round(ours.p99()),
                other,
                round(its.rate()),
                round(ours.rate() / its.rate()) + "×");
    }

    /** Compares work that has no time for each message. */
    void compareRates(String what, double ours, String other, double its) {
        add(comparisons, what, round(ours), "", "", other, round(its), round(ours / its) + "×");
    }

    void figure(String what, double measured, String unit) {
        add(figures, what, round(measured) + unit);
    }

    static String round(double number) {
        BigDecimal rounded = new BigDecimal(number, new MathContext(3)).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(rounded.scale(), 0) + "f", rounded);
    }

    private static void add(List<String> table, String... cells) {
        String row = "| " + String.join(" | ", cells) + " |";
        table.add(row);
        System.err.println(row);
    }

    @Override
    public String toString() {
        return String.join("\n", comparisons) + "\n\n" + String.join("\n", figures);
    }
}
