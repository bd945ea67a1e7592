package io.fencegate.gateway.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.METHOD_NOT_ALLOWED;

import io.fencegate.common.Caller.Role;
import io.fencegate.common.Query;
import io.fencegate.gateway.Gateway;
import io.fencegate.gateway.Read;
import io.fencegate.gateway.edit.Edit;
import io.fencegate.gateway.edit.EditHandler;
import io.fencegate.gateway.edit.Edits;
import io.fencegate.gateway.edit.json.JsonEdit;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Json;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.Written;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;

/** {@code /v1/files} and {@code /v1/fences}. */
public final class FileRoutes {
    private static final String FILES = "/v1/files/";
    private static final String FENCES = "/v1/fences/";
    private static final int SMALL_ANSWER_BYTES = 32 * 1024;

    private final Gateway gateway;
    private final Edits edits;

    public FileRoutes(Gateway gateway, Edits edits) {
        this.gateway = gateway;
        this.edits = edits;
    }

    /** The routes end in a wildcard, because Javalin would decode a path parameter in its own way. */
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/files", this::list);
        routes.get(FILES + "*", context -> read(context, true));
        routes.head(FILES + "*", context -> read(context, false));
        routes.put(FILES + "*", this::put);
        routes.delete(FILES + "*", this::delete);
        routes.post(FILES + "*", this::post);
        routes.patch(FILES + "*", this::patch);
        routes.get(FENCES + "*", this::fence);
    }

    private void list(Context context) {
        FileRequest request = new FileRequest(context);
        Query query = request.query("prefix", "delimiter", "cursor", "limit");
        if (!query.text("delimiter").matches("/?")) {
            throw BAD_REQUEST.because("The only delimiter is /.");
        }
        var wanted = new ListRequest(
                query.text("prefix"),
                !query.text("delimiter").isEmpty(),
                query.text("cursor"),
                query.limit(Limits.PAGE_SIZE));
        byte[] page = Json.bytes(gateway.list(request.caller(), wanted));
        request.memory().add(page.length);
        context.contentType("application/json").result(page);
    }

    private void read(Context context, boolean withContent) {
        FileRequest request = new FileRequest(context);
        // RFC 9110 defines ranges for GET only.
        Read.Request read = new Read.Request(
                file(request, Role.READ), withContent, request.conditions(), withContent ? request.range() : null);
        FileResponse.send(context, gateway.read(request.caller(), read, request.optionalToken()));
    }

    private void put(Context context) {
        FileRequest request = new FileRequest(context);
        Written written = gateway.put(
                request.caller(),
                file(request, Role.WRITE),
                request.token(),
                request.body(),
                request.attributeChanges(),
                request.conditions(),
                request.idempotencyKey());
        FileResponse.etag(context.status(written.created() ? 201 : 200), written.etag());
    }

    private void delete(Context context) {
        FileRequest request = new FileRequest(context);
        gateway.delete(request.caller(), file(request, Role.WRITE), request.token(), request.conditions());
        context.status(204);
    }

    private void post(Context context) {
        Query query = new FileRequest(context).query(edits.kinds().toArray(String[]::new));
        List<String> named = edits.kinds().stream().filter(query::has).toList();
        if (named.size() != 1) {
            context.header("Allow", "GET, HEAD, PUT, DELETE, PATCH");
            throw METHOD_NOT_ALLOWED.because(
                    "POST needs one kind of edit, as in ?append. To replace the file, use PUT.");
        }
        edit(context, edits.handler(named.get(0)));
    }

    private void patch(Context context) {
        FileRequest request = new FileRequest(context);
        request.query();
        edit(context, JsonEdit.forMediaType(request.contentType()));
    }

    private void edit(Context context, EditHandler handler) {
        FileRequest request = new FileRequest(context);
        Edit edit = new Edit(
                request.caller(),
                request.path(FILES, Role.WRITE),
                handler,
                request.attributeChanges(),
                request.optionalToken(),
                request.conditions(),
                request.idempotencyKey());
        CompletableFuture<Edit.Result> result = edits.submit(edit, request.body(), request.memory());
        CompletableFuture<Edit.Result> ready = offTheBatchsThread(result, context);
        context.future(() -> ready.thenAccept(done -> {
            if (done.etag() != null) {
                FileResponse.etag(context, done.etag());
            }
            if (done.replayed()) {
                context.header(Headers.REPLAYED, "true");
            }
            if (done.document() != null) {
                context.contentType("application/json").result(done.document().bytes());
            }
        }));
    }

    /** Sending a large answer blocks until the client reads it, which must not hold the rest of the batch up. */
    private static CompletableFuture<Edit.Result> offTheBatchsThread(
            CompletableFuture<Edit.Result> result, Context context) {
        Executor senders = ServletContextRequest.getServletContextRequest(context.req())
                .getComponents()
                .getExecutor();
        CompletableFuture<Edit.Result> ready = new CompletableFuture<>();
        var unused = result.whenComplete((done, failure) -> {
            if (failure != null) {
                ready.completeExceptionally(failure);
            } else if (done.document() != null && done.document().bytes().length > SMALL_ANSWER_BYTES) {
                senders.execute(() -> ready.complete(done));
            } else {
                ready.complete(done);
            }
        });
        return ready;
    }

    private void fence(Context context) {
        FileRequest request = new FileRequest(context);
        request.query();
        json(context, gateway.fence(request.caller(), request.path(FENCES, Role.READ)));
    }

    /** A query here is most likely a question mark in a name, and must not silently address another file. */
    private static FilePath file(FileRequest request, Role role) {
        request.query();
        return request.path(FILES, role);
    }

    private static void json(Context context, Object body) {
        context.contentType("application/json").result(Json.bytes(body));
    }
}
