package io.fencegate.client;

import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Transport;
import io.fencegate.protocol.EditGroup;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Urls;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends edits so that none applies twice. A path remembers only its latest Idempotency-Keys, which on a busy file cover
 * less than a second. So an edit carries a mark from before it was first sent, and the gateway holds it back once the
 * path has forgotten any key since that mark, which could have been the edit's own.
 */
final class EditCalls {
    /** The gateway may keep an edit waiting for its lease this long. */
    private static final Duration EDIT_QUEUE = Duration.ofSeconds(10);

    /** With this mark, an edit is recognised if it has applied, and otherwise always held back. */
    private static final String LOOK_ONLY = "-1";

    private static final int MARKED_ROUNDS = 2;
    private static final int PATHS_KEPT = 1024;

    private static final class KnownPath {
        final SharedEdits requests;
        volatile long mark;

        /** Whether the last answer would have fitted a shared one, with room to grow. */
        volatile boolean small;

        KnownPath(SharedEdits requests) {
            this.requests = requests;
        }

        /** Gives the document. Null if the edit was held back, and has surely not applied. */
        @Nullable
        String learn(Call edit, SharedEdits.Answer answer) {
            if (answer.mark() != null) {
                mark = answer.mark();
            }
            if (answer.document() != null) {
                small = answer.document().length() <= EditGroup.MAX_DOCUMENT_BYTES / 4;
            } else if (edit.wentUnanswered()) {
                throw forgotten();
            }
            return answer.document();
        }
    }

    private final Transport transport;
    private final RetryPolicy retries;
    private final Map<String, KnownPath> paths = new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, KnownPath> eldest) {
            return size() > PATHS_KEPT;
        }
    };

    EditCalls(Transport transport, RetryPolicy retries) {
        this.transport = transport;
        this.retries = retries;
    }

    private synchronized KnownPath known(String path) {
        return paths.computeIfAbsent(path, absent -> new KnownPath(new SharedEdits(transport, path)));
    }

    /** Gives the document, which is empty unless the edit is a patch. A patch has no kind. */
    String send(String path, @Nullable Token token, @Nullable String kind, Content content) {
        String target = Targets.of("files", path) + (kind == null ? "" : "?" + Urls.encode(kind));
        KnownPath known = known(path);
        String key = Secrets.random();
        Supplier<Call> request = () -> content.addTo(new Call(kind == null ? "PATCH" : "POST", target))
                .token(token)
                .header(Headers.IDEMPOTENCY_KEY, key)
                .timeout(transport.timeout().plus(EDIT_QUEUE));
        for (int round = 0; round < MARKED_ROUNDS && content.isRepeatable(); round++) {
            long mark = known.mark;
            Call edit = request.get().header(Headers.EDIT_MARK, Long.toString(mark));
            EditGroup.GroupedEdit grouped = token == null && known.small ? content.grouped(kind, key, mark) : null;
            String document = known.learn(
                    edit, grouped == null ? known.requests.sendAlone(edit) : known.requests.send(edit, grouped));
            if (document != null) {
                return document;
            }
        }
        return sendUnmarked(known, request.get());
    }

    /**
     * For a stream, which is never sent twice, and for a path so busy that each mark goes out of date while the edit waits.
     * This attempt applies however late it comes. If it goes unanswered, the repeats therefore only look for its key.
     */
    private String sendUnmarked(KnownPath known, Call edit) {
        edit.retries((call, failure) -> {
            call.header(Headers.EDIT_MARK, call.wentUnanswered() ? LOOK_ONLY : null);
            return retries.pauseAfter(call, failure);
        });
        String document = known.learn(edit, known.requests.sendAlone(edit));
        if (document == null) {
            throw forgotten();
        }
        return document;
    }

    private static OutcomeUnknownException forgotten() {
        return new OutcomeUnknownException(
                "The edit may have applied: an attempt went unanswered, and the path has had too many other edits to tell.",
                null);
    }
}
