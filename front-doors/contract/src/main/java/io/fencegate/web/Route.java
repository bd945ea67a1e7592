package io.fencegate.web;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One kind of request.
 *
 * @param name a method and a path pattern, for metrics. It never holds a user's text.
 * @param action authenticates the caller and serves the request. It may block, and may fail by throwing or through its result.
 */
public record Route(String name, Kind kind, Function<Exchange, CompletableFuture<Reply>> action) {
    /** What the server must know of a route. There is no default, so that nobody can forget to say it. */
    public enum Kind {
        /** It may change a file. Each failure is audited, and an unexpected one means that the outcome is unknown. */
        CHANGES_FILES,

        /** It changes no file, and is served even while the server drains, because open requests or monitors need it. */
        ESSENTIAL,

        /** It changes no file. */
        ORDINARY
    }
}
