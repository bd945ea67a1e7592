package io.fencegate.client;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Urls;

/** The URLs under {@code /v1} that end in the path of a file. */
final class Targets {
    private Targets() {}

    /** Fails as the server would, unless the path is valid. */
    static String of(String route, String path) {
        return route + "/"
                + Urls.encode(
                        FencegateException.validated(() -> new FilePath(path)).value());
    }
}
