package io.fencegate.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/edits/PATH}: edits of one path that share a request. The gateway takes the lease. */
public record EditGroup(@Nullable List<GroupedEdit> edits) {
    /** How many edits one request may have. */
    public static final int MAX_EDITS = 64;

    /** An edit that would be answered with a larger document fails with {@code too-large}, and must be sent by itself. */
    public static final int MAX_DOCUMENT_BYTES = 8 * 1024;

    /**
     * One edit. Its last three parts are the headers of an edit that is sent by itself.
     *
     * @param kind such as {@code append}, or null for a patch
     * @param body in base64
     */
    public record GroupedEdit(
            @Nullable String kind,
            @Nullable String body,
            @Nullable String contentType,
            @Nullable String idempotencyKey,
            @Nullable Long mark) {}

    /** The answer, with one result for each edit. */
    public record EditResults(List<EditResult> results) {}

    /**
     * An edit that has failed has only a problem.
     *
     * @param document as a patch has left it
     */
    public record EditResult(
            @Nullable String document,
            @Nullable Boolean heldBack,
            @Nullable Long mark,
            @Nullable Problem problem) {}
}
