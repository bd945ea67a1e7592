package io.fencegate.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The history checker: what clients were told, held against what the files finally contain. */
record Verdict(
        int acknowledged,
        int refused,
        int unknown,
        List<String> lost,
        List<String> refusedButPresent,
        List<String> duplicated,
        List<String> torn,
        long compactions,
        List<String> brokenTables) {
    /** The last line of a killed client may be cut short, so only whole lines count. */
    static Verdict of(String log, Function<String, String> finalText) {
        Map<String, String> outcomes = new LinkedHashMap<>();
        List<String> torn = new ArrayList<>();
        Pattern.compile("(?m)^(sent|acknowledged|refused|unknown|torn) (\\S+ \\S+)\n")
                .matcher(log)
                .results()
                .forEach(line -> {
                    if (line.group(1).equals("torn")) {
                        torn.add(line.group(2));
                    } else {
                        outcomes.put(line.group(2), line.group(1));
                    }
                });
        Set<String> present = new HashSet<>();
        List<String> duplicated = new ArrayList<>();
        outcomes.keySet().stream()
                .map(update -> update.split(" ", 2)[0])
                .distinct()
                .forEach(file -> Ledger.read(finalText.apply(file))
                        .ifPresentOrElse(
                                items -> items.stream()
                                        .map(item -> file + " " + item)
                                        .filter(update -> !present.add(update))
                                        .forEach(duplicated::add),
                                () -> torn.add(file)));
        Function<String, List<String>> told = outcome -> outcomes.keySet().stream()
                .filter(update -> outcomes.get(update).equals(outcome))
                .toList();
        List<String> acknowledged = told.apply("acknowledged");
        List<String> refused = told.apply("refused");
        return new Verdict(
                acknowledged.size(),
                refused.size(),
                outcomes.size() - acknowledged.size() - refused.size(),
                acknowledged.stream()
                        .filter(update -> !present.contains(update))
                        .toList(),
                refused.stream().filter(present::contains).toList(),
                duplicated,
                torn,
                log.lines().filter("compacted"::equals).count(),
                log.lines().filter(line -> line.startsWith("broken")).toList());
    }

    void assertSafe(int leastAcknowledged) {
        assertThat(lost).as("acknowledged updates that are lost").isEmpty();
        assertThat(refusedButPresent).as("refused updates that appear").isEmpty();
        assertThat(duplicated).as("updates that applied twice").isEmpty();
        assertThat(torn).as("torn reads").isEmpty();
        assertThat(brokenTables).as("what compactors found").isEmpty();
        assertThat(acknowledged).as("progress").isGreaterThanOrEqualTo(leastAcknowledged);
    }

    @Override
    public String toString() {
        return "%d acknowledged, %d refused, %d unknown, %d lost; %d compactions, %d broken"
                .formatted(acknowledged, refused, unknown, lost.size(), compactions, brokenTables.size());
    }
}
