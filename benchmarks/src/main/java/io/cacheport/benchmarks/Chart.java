package io.cacheport.benchmarks;

import java.util.Locale;
import java.util.Map;

/** Draws rates as bars, in SVG. */
final class Chart {
    private static final int ROW = 34;
    private static final int LONGEST_BAR = 430;

    private Chart() {}

    static String of(String title, Map<Peer, Timing> timings) {
        double fastest =
                timings.values().stream().mapToDouble(Timing::rate).max().orElseThrow();
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="640" height="%d" font-family="sans-serif" font-size="14" role="img">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="16" y="28" font-weight="bold">%s</text>
                """, 56 + ROW * timings.size(), title));
        int y = 46;
        for (Map.Entry<Peer, Timing> bar : timings.entrySet()) {
            long length = Math.round(LONGEST_BAR * bar.getValue().rate() / fastest);
            svg.append(String.format(
                    Locale.ROOT,
                    "<text x=\"16\" y=\"%1$d\">%2$s</text><rect x=\"104\" y=\"%3$d\" width=\"%4$d\" height=\"24\" fill=\"%5$s\"/>"
                            + "<text x=\"%6$d\" y=\"%1$d\">%7$s</text>\n",
                    y + 17,
                    bar.getKey().label(),
                    y,
                    length,
                    bar.getKey() == Peer.CACHEPORT ? "#1f6feb" : "#afb8c1",
                    112 + length,
                    Report.round(bar.getValue().rate())));
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }
}
