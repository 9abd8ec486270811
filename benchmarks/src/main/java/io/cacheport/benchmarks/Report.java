package io.cacheport.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The figures of one run, as the Markdown tables of docs/performance.md. */
final class Report {
    private final List<String> targets =
            new ArrayList<>(List.of("| Case | Measured | Goal | Met |", "|---|--:|--:|---|"));
    private final List<String> timings = new ArrayList<>(
            List.of("| Case | Route | Entries a second | p50, µs | p99, µs |", "|---|---|--:|--:|--:|"));

    void timing(String what, String who, Timing timing) {
        String row = row(what, who, round(timing.rate()), round(timing.p50()), round(timing.p99()));
        timings.add(row);
        System.err.println(row);
    }

    void atLeast(String what, double measured, double goal, String unit) {
        targets.add(row(what, round(measured) + unit, "≥ " + round(goal) + unit, measured >= goal ? "yes" : "**no**"));
    }

    void atMost(String what, double measured, double goal, String unit) {
        targets.add(row(what, round(measured) + unit, "≤ " + round(goal) + unit, measured <= goal ? "yes" : "**no**"));
    }

    static String round(double number) {
        BigDecimal rounded = new BigDecimal(number, new MathContext(3)).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(rounded.scale(), 0) + "f", rounded);
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    @Override
    public String toString() {
        return String.join("\n", targets) + "\n\n" + String.join("\n", timings);
    }
}
