package io.fencegate.it.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * The file that chaos clients share. A PUT writes a header with the length and checksum of the lines after it, so
 * that a mix of two versions shows. Appended lines follow those, and each line has a checksum of its own.
 */
final class Ledger {
    private static final Pattern HEADER = Pattern.compile("#([0-9]+) (\\w+)\n");

    private Ledger() {}

    static String line(String item) {
        return item + " " + checksum(item) + "\n";
    }

    static String write(List<String> items) {
        String lines = items.stream().map(Ledger::line).collect(Collectors.joining());
        return "#" + lines.length() + " " + checksum(lines) + "\n" + lines;
    }

    /** Empty if the text is torn. */
    static Optional<List<String>> read(String text) {
        Matcher header = HEADER.matcher(text);
        String lines = text;
        if (header.lookingAt()) {
            lines = text.substring(header.end());
            int length = Integer.parseInt(header.group(1));
            if (lines.length() < length || !checksum(lines.substring(0, length)).equals(header.group(2))) {
                return Optional.empty();
            }
        }
        List<String> items = lines.lines().map(line -> line.split(" ", 2)[0]).toList();
        return Optional.of(items)
                .filter(found -> found.stream()
                        .map(Ledger::line)
                        .collect(Collectors.joining())
                        .equals(text.substring(header.lookingAt() ? header.end() : 0)));
    }

    private static String checksum(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(UTF_8));
        return Long.toHexString(crc.getValue());
    }
}
