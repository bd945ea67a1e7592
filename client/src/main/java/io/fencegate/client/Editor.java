package io.fencegate.client;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.internal.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Edits that the gateway applies itself, so that many writers can share one commit. On a {@link Lease} they run under
 * its token. On {@link Fencegate} the gateway takes the lease for each commit.
 *
 * <p>An edit that returns is durable, and has applied exactly once, however often it was retried. Each method can fail
 * with:
 *
 * <p>{@link LockBusyException}, if the gateway could not get the lease within ten seconds; {@link LeaseLostException},
 * if the caller's own lease is over; {@link UnavailableException}, if no server could do it; and {@link
 * FencegateException} itself, with {@code EDIT_FAILED} if the edit does not apply to the file, or {@code TOO_LARGE}
 * past a limit. The file is then unchanged. After an {@link OutcomeUnknownException} the edit may have applied, but not twice.
 */
public abstract sealed class Editor permits Fencegate, Lease {
    Editor() {}

    /** A patch has no kind. */
    abstract String send(String path, @Nullable String kind, Content content);

    /** Adds the bytes to the end of the file, which is created if need be. */
    public void append(String path, byte[] bytes) {
        edit(path, "append", Content.of(bytes));
    }

    /** Applies a JSON Merge Patch (RFC 7396), and gives the document as this edit left it. */
    public String mergePatch(String path, String patch) {
        return patch(path, Content.of(patch).withType("application/merge-patch+json"));
    }

    /** Applies a JSON Patch (RFC 6902, and {@code increment}), and gives the document as this edit left it. */
    public String jsonPatch(String path, String patch) {
        return patch(path, Content.of(patch).withType("application/json-patch+json"));
    }

    /** Applies a patch of the content's type. Without one, an object is a merge patch and an array a JSON Patch. */
    public String patch(String path, Content patch) {
        return send(path, null, patch);
    }

    /** Adds to the number at a JSON Pointer such as {@code /stock/apples}, and gives the document as this edit left it. */
    public String increment(String path, String pointer, Number amount) {
        return jsonPatch(path, Json.text(List.of(Map.of("op", "increment", "path", pointer, "value", amount))));
    }

    /** Applies an edit of the named kind: {@code append}, or one that the server's embedder has registered. */
    public void edit(String path, String kind, Content body) {
        send(path, requireNonNull(kind), body);
    }
}
