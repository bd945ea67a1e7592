package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.common.Cursors;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of keys, from the gateway's listing of paths. The store rolls folders up itself. Any other delimiter, and the
 * storage prefix, are rolled up here, and the listing then jumps over each group.
 *
 * @param delimiter empty for none
 */
record KeyListing(Function<ListRequest, ListPage> paths, String root, String prefix, String delimiter) {
    private static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);
    private static final int EMPTY_PAGES = 100;

    /** A file or, where {@code file} is null, a common prefix. */
    record Entry(String key, ListPage.@Nullable Entry file) {}

    /** There is a position if more may follow. */
    record Page(List<Entry> entries, @Nullable Position next) {}

    /** Where a listing goes on: at the gateway's cursor or, if that is empty, after the key. */
    record Position(String cursor, String after) {
        static Position parse(String token) {
            String[] parts = Cursors.decode(token).split(" ", 2);
            if (parts.length < 2) {
                throw Cursors.invalid();
            }
            return new Position(parts[0], parts[1]);
        }

        String token() {
            return Cursors.encode(cursor + " " + after);
        }
    }

    /** Clients stop at an empty page, so there is none before the end. */
    Page page(Position start, int limit) {
        Page page = new Page(List.of(), start);
        for (int round = 0; page.entries().isEmpty() && page.next() != null; round++) {
            if (round == EMPTY_PAGES) {
                throw UNAVAILABLE.because(
                        "The store has given %d pages without a file. List a longer prefix.", EMPTY_PAGES);
            }
            page = fetch(page.next(), limit);
        }
        return page;
    }

    private Page fetch(Position at, int limit) {
        boolean inRoot = prefix.startsWith(root);
        boolean byStore = delimiter.isEmpty() || (delimiter.equals("/") && inRoot);
        String after = groupOf(at.after()).map(group -> group + LAST_CHARACTER).orElse(at.after());
        String afterPath = after.startsWith(root)
                ? after.substring(root.length())
                : Text.BYTE_ORDER.compare(after, root) < 0 ? "" : LAST_CHARACTER;
        ListPage found = paths.apply(new ListRequest(
                inRoot ? prefix.substring(root.length()) : "",
                byStore && !delimiter.isEmpty(),
                at.cursor(),
                byStore ? limit : Limits.PAGE_SIZE,
                afterPath,
                true));

        // What cannot be served is listed too, so that a copy of the bucket fails on it and does not lack it in
        // silence.
        List<Entry> entries = Stream.of(
                        found.files().stream(),
                        found.unservable().stream(),
                        found.folders().stream().map(ListPage.Entry::named))
                .flatMap(Function.identity())
                .map(file -> groupOf(root + file.path())
                        .map(group -> new Entry(group, null))
                        .orElseGet(() -> new Entry(root + file.path(), file)))
                .filter(entry -> Text.BYTE_ORDER.compare(entry.key(), at.after()) > 0)
                .collect(Collectors.toCollection(ArrayList::new));
        entries.sort(Comparator.comparing(Entry::key, Text.BYTE_ORDER));
        Set<String> groups = new HashSet<>();
        entries.removeIf(entry -> entry.file() == null && !groups.add(entry.key()));
        if (entries.size() > limit) {
            return new Page(
                    entries.subList(0, limit),
                    new Position("", entries.get(limit - 1).key()));
        }
        if (found.cursor() == null) {
            return new Page(entries, null);
        }
        return new Page(
                entries,
                byStore || entries.isEmpty()
                        ? new Position(found.cursor(), at.after())
                        : new Position("", entries.get(entries.size() - 1).key()));
    }

    /** The common prefix that the key is rolled up into. */
    Optional<String> groupOf(String key) {
        int at = delimiter.isEmpty() || !key.startsWith(prefix) ? -1 : key.indexOf(delimiter, prefix.length());
        return at < 0 ? Optional.empty() : Optional.of(key.substring(0, at + delimiter.length()));
    }
}
