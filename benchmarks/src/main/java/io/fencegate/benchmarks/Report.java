package io.fencegate.benchmarks;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Prints results as Markdown, and draws them. */
final class Report {
    private static final int ROW_HEIGHT = 22;
    private static final int BAR_WIDTH = 380;

    private final StringBuilder chart = new StringBuilder();
    private int height = 10;

    /** The ratio in each row is the first contender's rate over that row's. */
    void table(String title, List<Race.Result> results) {
        System.out.printf(
                "%n| %s | Per second | Median ms | p99 ms | First row ÷ this | CPU ms for each |%n| --- | ---: | ---: | ---: | ---: | --- |%n",
                title);
        for (Race.Result result : results) {
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %.2f | %.2f | %.2f | %s |%n",
                    result.name(),
                    rate(result),
                    result.medianMs(),
                    result.p99Ms(),
                    results.get(0).perSecond() / result.perSecond(),
                    cpu(result));
        }
    }

    void tableAndChart(String title, List<Race.Result> results) {
        table(title, results);
        double best = results.stream().mapToDouble(Race.Result::perSecond).max().orElseThrow();
        height += ROW_HEIGHT + 6;
        chart.append("<text x='12' y='%s' font-weight='bold'>%s, per second</text>\n".formatted(height, title));
        for (Race.Result result : results) {
            long width = Math.max(2, Math.round(BAR_WIDTH * result.perSecond() / best));
            height += ROW_HEIGHT;
            chart.append(
                    "<text x='270' y='%s' text-anchor='end'>%s</text><rect x='280' y='%s' width='%s' height='16' fill='%s'/><text x='%s' y='%s'>%s</text>\n"
                            .formatted(
                                    height,
                                    result.name(),
                                    height - 13,
                                    width,
                                    result.name().equals("Fencegate") ? "#17683a" : "#9aa5b4",
                                    286 + width,
                                    height,
                                    rate(result)));
        }
    }

    private static String rate(Race.Result result) {
        return String.format(Locale.ROOT, result.perSecond() < 10 ? "%.2f" : "%,.0f", result.perSecond());
    }

    /** Leaves out the programs that only idled. */
    private static String cpu(Race.Result result) {
        double total = result.cpuMs().values().stream()
                .mapToDouble(Double::doubleValue)
                .sum();
        return result.cpuMs().entrySet().stream()
                .filter(program -> program.getValue() > total / 50)
                .map(program ->
                        program.getKey() + " " + new BigDecimal(program.getValue(), new MathContext(2)).toPlainString())
                .collect(Collectors.joining(", "));
    }

    void fact(String text) {
        System.out.printf("%n%s%n", text);
    }

    void saveChart(Path file) throws IOException {
        Files.writeString(file, """
                <svg xmlns='http://www.w3.org/2000/svg' width='730' height='%s' font-family='sans-serif' font-size='13' fill='#1c2430'>
                <rect width='100%%' height='100%%' fill='white'/>
                %s</svg>
                """.formatted(height + 16, chart));
    }
}
