package io.fencegate.client;

import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the cursors of a listing. */
final class Pages {
    private Pages() {}

    /** The first page is fetched at once, with an empty cursor, and the others as the stream is used. */
    static <P> Stream<P> all(Function<String, P> fetch, Function<P, @Nullable String> cursor) {
        return Stream.iterate(
                        Optional.of(fetch.apply("")),
                        Optional::isPresent,
                        last -> last.map(cursor).map(fetch))
                .map(Optional::orElseThrow);
    }
}
