package io.fencegate.server.dashboard;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;

import io.fencegate.protocol.ProblemException;
import io.fencegate.web.Exchange;
import io.fencegate.web.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the dashboard. It is static, and calls the same API as any client, with the viewer's own key. */
public final class DashboardFiles {
    /** Where its scripts and styles are served. */
    public static final String FOLDER = "/dashboard/";

    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    private static final Pattern NAME = Pattern.compile("(lit/)?((?:directives/)?[a-z-]+\\.(js|css))");

    /** The version is that in this module's {@code pom.xml}. */
    private static final String LIT = "/META-INF/resources/webjars/lit-html/3.3.2/";

    private DashboardFiles() {}

    public static Reply page() {
        return resource("index.html", "text/html");
    }

    /** Fails with {@code not-found} unless the request is for one of the files in the {@link #FOLDER}. */
    public static Reply file(Exchange exchange) {
        Matcher name = NAME.matcher(exchange.request().getHttpURI().getPath().substring(FOLDER.length()));
        if (!name.matches()) {
            throw missing();
        }
        return resource(
                (name.group(1) == null ? "" : LIT) + name.group(2),
                name.group(3).equals("js") ? "text/javascript" : "text/css");
    }

    private static Reply resource(String name, String type) {
        try (InputStream content = DashboardFiles.class.getResourceAsStream(name)) {
            if (content == null) {
                throw missing();
            }
            return Reply.of(200, type + "; charset=utf-8", content.readAllBytes())
                    .header("Content-Security-Policy", POLICY);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ProblemException missing() {
        return NOT_FOUND.because("The dashboard has no such file.");
    }
}
