package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.web.Route.Kind.CHANGES_FILES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller.Role;
import io.fencegate.gateway.Preconditions;
import io.fencegate.gateway.edit.Edit;
import io.fencegate.gateway.edit.EditHandler;
import io.fencegate.gateway.edit.Edits;
import io.fencegate.gateway.edit.json.JsonEdit;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.EditGroup;
import io.fencegate.protocol.EditGroup.EditResult;
import io.fencegate.protocol.EditGroup.GroupedEdit;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.web.Reply;
import io.fencegate.web.Router;
import io.fencegate.web.StorableHeaders;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** {@code /v1/edits}: several edits of one path in one request. Each is queued, and ends, as it would by itself. */
record EditGroupRoute(Edits edits) {
    private static final String EDITS = "/v1/edits/";

    private record Parsed(Edit edit, Body body) {}

    void addTo(Router<ApiRequest> router) {
        router.addAsync("POST", EDITS + "*", CHANGES_FILES, this::submitAll);
    }

    private CompletableFuture<Reply> submitAll(ApiRequest request) {
        FilePath path = request.path(EDITS, Role.WRITE);
        if (request.optionalToken() != null
                || !new FileHeaders(request.exchange()).conditions().equals(Preconditions.NONE)) {
            throw BAD_REQUEST.because("An edit with a %s or a condition is sent by itself.", Headers.FENCING_TOKEN);
        }
        List<GroupedEdit> group =
                requireNonNullElse(request.json(EditGroup.class).edits(), List.of());
        Limits.within("The number of edits", group.size(), 1, EditGroup.MAX_EDITS);
        List<Parsed> valid =
                group.stream().map(edit -> parse(request, path, edit)).toList();
        Queue<ProblemException> failures = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<EditResult>> results = valid.stream()
                .map(parsed -> CompletableFuture.completedFuture(parsed)
                        .thenCompose(queued -> edits.submit(
                                queued.edit(),
                                queued.body(),
                                request.exchange().memory(),
                                request.exchange().admission()::clientHasGone))
                        .thenApply(EditGroupRoute::resultOf)
                        .exceptionally(thrown -> failureOf(thrown, failures)))
                .toList();
        return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> {
                    Reply reply = Reply.json(
                            200,
                            new EditGroup.EditResults(results.stream()
                                    .map(CompletableFuture::join)
                                    .toList()));
                    request.exchange().memory().add(2 * reply.body().length());
                    return reply.withFailedCalls(failures);
                });
    }

    private Parsed parse(ApiRequest request, FilePath path, @Nullable GroupedEdit edit) {
        if (edit == null
                || edit.body() == null
                || edit.idempotencyKey() == null
                || edit.idempotencyKey().isBlank()) {
            throw BAD_REQUEST.because("Each edit needs a body and an idempotencyKey.");
        }
        if (edit.kind() != null && !edits.kinds().contains(edit.kind())) {
            throw BAD_REQUEST.because("The kinds of edit are %s. Leave the kind out for a patch.", edits.kinds());
        }
        String type = edit.contentType();
        EditHandler handler =
                edit.kind() == null ? JsonEdit.forMediaType(requireNonNullElse(type, "")) : edits.handler(edit.kind());
        AttributeChanges changes = type == null
                ? AttributeChanges.NONE
                : AttributeChanges.NONE.with(
                        ContentHeader.TYPE, StorableHeaders.value("contentType", StorableHeaders.bytesOf(type)));
        return new Parsed(
                new Edit(
                        request.caller(),
                        path,
                        handler,
                        changes,
                        null,
                        Preconditions.NONE,
                        edit.idempotencyKey(),
                        edit.mark(),
                        true),
                new Body.Bytes(decoded(edit.body())));
    }

    private static byte[] decoded(String body) {
        try {
            return Base64.getDecoder().decode(body);
        } catch (IllegalArgumentException e) {
            throw BAD_REQUEST.because("The body of an edit is in base64.").causedBy(e);
        }
    }

    private static EditResult resultOf(Edit.Result result) {
        return new EditResult(
                result.document() == null ? null : new String(result.document().bytes(), UTF_8),
                result.outcome() == Edit.Outcome.HELD_BACK ? true : null,
                result.mark(),
                null);
    }

    private static EditResult failureOf(Throwable thrown, Queue<ProblemException> failures) {
        if (Threads.unwrapped(thrown) instanceof ProblemException problem) {
            failures.add(problem);
            return new EditResult(null, null, null, ProblemReplies.bodyOf(problem));
        }
        throw new CompletionException(Threads.unwrapped(thrown));
    }
}
