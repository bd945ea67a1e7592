package io.fencegate.server.http;

import static java.util.Objects.requireNonNull;

import io.javalin.config.RoutesConfig;

/** The page at {@code /}. It is static, and calls the same API as any client, with the viewer's own key. */
public final class Dashboard {
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'";

    private Dashboard() {}

    public static void addTo(RoutesConfig routes) {
        serve(routes, "/", "index.html", "text/html");
        serve(routes, "/dashboard.js", "dashboard.js", "text/javascript");
        serve(routes, "/dashboard.css", "dashboard.css", "text/css");
    }

    private static void serve(RoutesConfig routes, String path, String resource, String type) {
        routes.get(
                path,
                context -> context.header("Content-Security-Policy", POLICY)
                        .contentType(type + "; charset=utf-8")
                        .result(requireNonNull(Dashboard.class.getResourceAsStream(resource))));
    }
}
