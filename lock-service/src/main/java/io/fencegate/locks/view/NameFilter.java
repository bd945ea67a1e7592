package io.fencegate.locks.view;

import io.fencegate.common.Caller;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.internal.Text;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which names a listing is about. */
public final class NameFilter {
    /** Every name. */
    public static final NameFilter ALL = startingWith("");

    /** What the names start with. One that stands for a whole name ends in the separator of the index. */
    private final List<String> prefixes;

    private final Predicate<String> test;
    private final boolean searches;

    private NameFilter(List<String> prefixes, Predicate<String> test, boolean searches) {
        this.prefixes = prefixes;
        this.test = test;
        this.searches = searches;
    }

    private static NameFilter byPrefixes(Stream<String> given) {
        List<String> prefixes = new ArrayList<>();
        given.sorted(Text.BYTE_ORDER).forEachOrdered(prefix -> {
            if (prefixes.isEmpty() || !prefix.startsWith(prefixes.get(prefixes.size() - 1))) {
                prefixes.add(prefix);
            }
        });
        return new NameFilter(prefixes, name -> prefixes.stream().anyMatch(Scan.exactly(name)::startsWith), false);
    }

    /** Those that start with the text. */
    public static NameFilter startingWith(String prefix) {
        return byPrefixes(Stream.of(prefix).filter(Text::isPlain));
    }

    /** The name itself, and the folders above it. */
    public static NameFilter covering(LockName name) {
        return byPrefixes(name.coveringNames().stream().map(Scan::exactly));
    }

    /** As {@link #covering} for each of the names, and all that lies below those that are folders. */
    public static NameFilter overlapping(List<LockName> names) {
        return byPrefixes(names.stream()
                .flatMap(name -> Stream.concat(
                        name.coveringNames().stream().map(Scan::exactly),
                        Stream.of(name.value()).filter(any -> name.isFolder()))));
    }

    /** Those that have the text anywhere, whatever its case, its Unicode form and the white space around it. */
    public static NameFilter containing(String text) {
        String wanted = folded(text.strip());
        return new NameFilter(List.of(""), name -> folded(name).contains(wanted), true);
    }

    private static String folded(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }

    /** The same, without the names that are hidden from the caller, so that a search fetches no rows for those. */
    NameFilter visibleTo(Caller caller) {
        return new NameFilter(prefixes, test.and(caller::isVisible), searches);
    }

    boolean matches(String name) {
        return test.test(name);
    }

    /** Whether the {@link #keyPrefixes} lead to more than matches. */
    boolean searches() {
        return searches;
    }

    List<String> keyPrefixes() {
        return Scan.inEveryMode(prefixes);
    }
}
