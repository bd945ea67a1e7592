package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.METHOD_NOT_ALLOWED;
import static io.fencegate.web.Route.Kind.CHANGES_FILES;
import static io.fencegate.web.Route.Kind.ORDINARY;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller.Role;
import io.fencegate.common.Query;
import io.fencegate.gateway.Gateway;
import io.fencegate.gateway.Read;
import io.fencegate.gateway.edit.Edit;
import io.fencegate.gateway.edit.EditHandler;
import io.fencegate.gateway.edit.Edits;
import io.fencegate.gateway.edit.json.JsonEdit;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.Written;
import io.fencegate.web.Admission;
import io.fencegate.web.ConditionHeaders;
import io.fencegate.web.Reply;
import io.fencegate.web.Router;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** {@code /v1/files}, {@code /v1/fences} and {@code /v1/history}. */
record FileRoutes(Gateway gateway, Edits edits) {
    private static final String FILES = "/v1/files/";
    private static final String FENCES = "/v1/fences/";

    private static final String HISTORY = "/v1/history/";
    private static final String COPY = "copyFrom";
    private static final String RESTORE = "restoreVersion";

    void addTo(Router<ApiRequest> router) {
        router.add("GET", "/v1/files", ORDINARY, this::list);
        router.add("GET", FILES + "*", ORDINARY, request -> read(request, true));
        router.add("HEAD", FILES + "*", ORDINARY, request -> read(request, false));
        router.add("PUT", FILES + "*", CHANGES_FILES, request -> put(gateway, request, FILES));
        router.add("DELETE", FILES + "*", CHANGES_FILES, this::delete);
        router.addAsync("POST", FILES + "*", CHANGES_FILES, this::post);
        router.addAsync("PATCH", FILES + "*", CHANGES_FILES, this::patch);
        router.add("GET", FENCES + "*", ORDINARY, this::fence);
        router.add("GET", HISTORY + "*", ORDINARY, this::history);
    }

    private Reply list(ApiRequest request) {
        Query query = request.exchange().query("prefix", "delimiter", "cursor", "limit", "markers");
        if (!query.text("delimiter").matches("/?")) {
            throw BAD_REQUEST.because("The only delimiter is /.");
        }
        var wanted = new ListRequest(
                query.text("prefix"),
                !query.text("delimiter").isEmpty(),
                query.text("cursor"),
                query.limit(Limits.PAGE_SIZE),
                "",
                query.flag("markers", false));
        Reply page = FileReplies.of(gateway.list(request.caller(), wanted, request.optionalToken()));
        request.exchange().memory().add(page.body().length());
        return page;
    }

    private Reply read(ApiRequest request, boolean withContent) {
        FileHeaders headers = new FileHeaders(request.exchange());
        // RFC 9110 defines ranges for GET only.
        var read = new Read.Request(
                file(request, FILES, Role.READ),
                withContent,
                headers.conditions(),
                withContent ? new ConditionHeaders(request.exchange()).range() : null);
        return FileReplies.of(gateway.read(request.caller(), read, request.optionalToken()), request.exchange());
    }

    static Reply put(Gateway gateway, ApiRequest request, String routePrefix) {
        FileHeaders headers = new FileHeaders(request.exchange());
        FilePath path = file(request, routePrefix, Role.WRITE);
        Written written = gateway.put(
                request.caller(),
                path,
                request.token(),
                DigestedBody.of(headers.body()),
                headers.attributeChanges(),
                headers.conditions().on(path),
                headers.idempotencyKey());
        return FileReplies.of(written);
    }

    private Reply copy(ApiRequest request, Query query) {
        FileHeaders headers = new FileHeaders(request.exchange());
        FilePath path = request.path(FILES, Role.WRITE);
        String version = query.text(RESTORE).strip();
        if (query.has(RESTORE) && (version.isEmpty() || !Text.isPlain(version))) {
            throw BAD_REQUEST.because("%s needs a version from the file's history.", RESTORE);
        }
        CopySource source =
                query.has(RESTORE) ? CopySource.of(path, version) : CopySource.of(new FilePath(query.text(COPY)));
        AttributeChanges sent = headers.attributeChanges();
        // Many clients give every POST a Content-Type.
        if (headers.body().readUpTo(1).length > 0
                || !sent.metadata().isEmpty()
                || sent.headers().keySet().stream().anyMatch(header -> header != ContentHeader.TYPE)) {
            throw BAD_REQUEST.because(
                    "A copy has its source's bytes and attributes, so it takes no body and no attributes of its own.");
        }
        return FileReplies.of(gateway.copy(
                request.caller(),
                source,
                path,
                request.token(),
                headers.conditions().on(path),
                headers.idempotencyKey()));
    }

    private Reply delete(ApiRequest request) {
        FilePath path = file(request, FILES, Role.WRITE);
        gateway.delete(
                request.caller(),
                path,
                request.token(),
                new FileHeaders(request.exchange()).conditions().on(path));
        return Reply.empty(204);
    }

    private CompletableFuture<Reply> post(ApiRequest request) {
        List<String> kinds =
                Stream.concat(edits.kinds().stream(), Stream.of(COPY, RESTORE)).toList();
        Query query = request.exchange().query(kinds.toArray(String[]::new));
        List<String> named = kinds.stream().filter(query::has).toList();
        if (named.size() != 1) {
            request.exchange().responseHeaders().put("Allow", "GET, HEAD, PUT, DELETE, PATCH");
            throw METHOD_NOT_ALLOWED.because(
                    "POST needs ?copyFrom=SOURCE, ?restoreVersion=VERSION or one kind of edit, as in ?append. To replace the file, use PUT.");
        }
        return query.has(COPY) || query.has(RESTORE)
                ? request.exchange()
                        .admission()
                        .inTurn(
                                request.caller(),
                                Admission.Lane.COPY,
                                () -> CompletableFuture.completedFuture(copy(request, query)))
                : edit(request, edits.handler(named.get(0)));
    }

    private CompletableFuture<Reply> patch(ApiRequest request) {
        request.exchange().query();
        return edit(
                request,
                JsonEdit.forMediaType(requireNonNullElse(request.exchange().header("Content-Type"), "")));
    }

    private CompletableFuture<Reply> edit(ApiRequest request, EditHandler handler) {
        FileHeaders headers = new FileHeaders(request.exchange());
        Edit edit = new Edit(
                request.caller(),
                request.path(FILES, Role.WRITE),
                handler,
                headers.attributeChanges(),
                request.optionalToken(),
                headers.conditions(),
                headers.idempotencyKey(),
                headers.editMark(),
                false);
        return edits.submit(
                        edit,
                        headers.body(),
                        request.exchange().memory(),
                        request.exchange().admission()::clientHasGone)
                .thenApply(FileReplies::of);
    }

    private Reply fence(ApiRequest request) {
        return Reply.json(200, gateway.fence(request.caller(), file(request, FENCES, Role.READ)));
    }

    private Reply history(ApiRequest request) {
        Query query = request.exchange().query("cursor", "limit");
        int limit = (int) Limits.within("limit", query.limit(FileHistory.REMEMBERED), 1, Limits.VERSIONS_PER_PAGE);
        return Reply.json(
                200, gateway.history(request.caller(), request.path(HISTORY, Role.READ), query.text("cursor"), limit));
    }

    /** A query here is most likely a question mark in a name, and must not silently address another file. */
    private static FilePath file(ApiRequest request, String routePrefix, Role role) {
        request.exchange().query();
        return request.path(routePrefix, role);
    }
}
