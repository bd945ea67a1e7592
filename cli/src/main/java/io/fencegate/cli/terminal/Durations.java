package io.fencegate.cli.terminal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Durations as people type them: {@code 500ms}, {@code 30s}, {@code 1.5m}, {@code 1h30m}, {@code 2d}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]+)?) ?(ms|s|m|h|d)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private Durations() {}

    public static Duration parse(String text) {
        String clean = text.strip().toLowerCase(Locale.ROOT);
        if (!clean.equals("0") && !clean.matches("(" + PART + " ?){1,5}")) {
            throw new TypeConversionException(
                    "'" + text + "' is not a duration with a unit, such as 500ms, 30s, 5m, 2h or 1d");
        }
        return Duration.ofMillis(PART.matcher(clean)
                .results()
                .mapToLong(part ->
                        Math.round(Double.parseDouble(part.group(1)) * requireNonNull(MILLIS.get(part.group(2)))))
                .sum());
    }

    /** Rounded, for a table. */
    public static String format(long millis) {
        if (millis < 120_000) {
            return String.format(Locale.ROOT, "%.1fs", millis / 1000.0);
        }
        return millis < 7_200_000 ? millis / 60_000 + "m" : millis / 3_600_000 + "h";
    }
}
