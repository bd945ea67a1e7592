package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;

import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Download;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Urls;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The file requests, with a token or without one. */
record FileCalls(Session session, @Nullable Token token) {

    /** How far back a restore looks for the size of its version, which only sets its timeout. */
    private static final int PAGES_SEARCHED = 10;

    /** A larger file is asked for a second time, as a stream. */
    private static final int SMALL_FILE_BYTES = 1 << 20;

    Optional<FileStream> open(String path) {
        return ifFound(() -> session.transport.download(call("GET", path, ""), FileStream::new));
    }

    Optional<FileContent> read(String path) {
        Optional<FileContent> file = ifFound(
                        () -> session.transport.sendUnlessLarger(SMALL_FILE_BYTES, call("GET", path, "")))
                .map(FileCalls::contentOf);
        return file.filter(found -> found.version().size() > SMALL_FILE_BYTES).isPresent()
                ? ifFound(() -> session.transport.download(call("GET", path, ""), FileCalls::readWhole))
                : file;
    }

    private static FileContent readWhole(Download download) throws IOException {
        try (FileStream stream = new FileStream(download)) {
            return new FileContent(stream.version(), stream.readAllBytes());
        }
    }

    static FileContent contentOf(HttpResponse<byte[]> answer) {
        return new FileContent(FileVersion.of(answer.headers()), answer.body());
    }

    Optional<FileVersion> stat(String path) {
        return ifFound(() ->
                FileVersion.of(session.transport.send(call("HEAD", path, "")).headers()));
    }

    /** The first page is fetched at once, and the others as the stream is used. */
    Stream<FileListing> pages(String prefix, String moreParameters, UnaryOperator<Supplier<FileListing>> around) {
        String query = "files?prefix=" + Urls.encode(prefix) + moreParameters;
        return Pages.all(
                cursor -> around.apply(() -> page(query + "&cursor=" + cursor)).get(), FileListing::cursor);
    }

    /** The endpoint is the URL that this client has used, because a gateway behind a proxy cannot know its own. */
    S3Credentials s3Credentials() {
        HttpResponse<byte[]> answer = session.transport.send(new Call("POST", "s3-credentials").token(token));
        return Json.read(answer.body(), S3Credentials.class)
                .withEndpoint(URI.create(answer.uri().toString().replaceFirst("/v1/s3-credentials$", "")));
    }

    FileListing page(String target) {
        return session.transport.json(new Call("GET", target).token(token), FileListing.class);
    }

    /** A URL that is no gateway has no files either, but must not pass for an empty store. */
    static <T> Optional<T> ifFound(Supplier<T> request) {
        try {
            return Optional.of(request.get());
        } catch (FencegateException e) {
            if (e.code() != NOT_FOUND) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Gives the new ETag. */
    String put(String path, Content content, Optional<String> expected) {
        Call put = writing(call("PUT", path, ""), content, expected);
        return FileVersion.of(session.transport.send(put).headers()).etag();
    }

    static Call writing(Call put, Content content, Optional<String> expected) {
        return content.addTo(conditional(put, expected)).header(Headers.IDEMPOTENCY_KEY, Secrets.random());
    }

    /** Gives the new ETag. */
    String copy(String source, long size, String path, Optional<String> expected) {
        return copyInStore("?copyFrom=" + Urls.encode(source), size, path, expected);
    }

    /** Gives the new ETag. */
    String restore(String path, String version, Optional<String> expected) {
        long size = new Inspector(session.transport)
                .historyPages(path)
                .limit(PAGES_SEARCHED)
                .flatMap(page -> page.changes().stream())
                .filter(change -> version.equals(change.version()))
                .findFirst()
                .map(FileHistory.Change::size)
                .orElse(0L);
        return copyInStore("?restoreVersion=" + Urls.encode(version), size, path, expected);
    }

    /** The gateway is silent while it copies, so it gets a second more for each 4 MiB. */
    private String copyInStore(String query, long size, String path, Optional<String> expected) {
        Call copy = conditional(call("POST", path, query), expected).header(Headers.IDEMPOTENCY_KEY, Secrets.random());
        return FileVersion.of(session.transport
                        .send(copy.timeout(session.transport.timeout().plusSeconds(size >> 22)))
                        .headers())
                .etag();
    }

    void delete(String path, Optional<String> expected) {
        try {
            session.transport.send(conditional(call("DELETE", path, ""), expected));
        } catch (OutcomeUnknownException unknown) {
            // A repeat fails its condition if the first attempt worked.
            if (!(unknown.getCause() instanceof FileChangedException) || !isSurelyAbsent(path)) {
                throw unknown;
            }
        }
    }

    private boolean isSurelyAbsent(String path) {
        try {
            return stat(path).isEmpty();
        } catch (FencegateException e) {
            return false;
        }
    }

    private Call call(String method, String path, String query) {
        return new Call(method, Targets.of("files", path) + query).token(token);
    }

    private static Call conditional(Call call, Optional<String> expected) {
        return expected.isPresent() ? call.header("If-Match", expected.get()) : call.header("If-None-Match", "*");
    }

    String edit(String path, @Nullable String kind, Content content) {
        return session.edits.send(path, token, kind, content);
    }
}
