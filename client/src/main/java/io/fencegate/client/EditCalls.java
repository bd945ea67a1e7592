package io.fencegate.client;

import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Transport;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.internal.Secrets;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends edits so that none applies twice. A path remembers only its latest Idempotency-Keys, which on a busy file cover
 * less than a second. So an edit carries a mark from before it was first sent, and the gateway holds it back once that
 * mark is forgotten, because the edit's own key could have been forgotten too.
 */
final class EditCalls {
    /** The gateway may keep an edit waiting for its lease this long. */
    private static final Duration EDIT_QUEUE = Duration.ofSeconds(10);

    /** No path has this mark, so it lets an edit apply only where no key has been forgotten yet. */
    private static final String START = "start";

    private static final int MARKED_ROUNDS = 2;
    private static final int PATHS_KEPT = 1024;

    private static final class KnownPath {
        volatile String mark = START;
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
        return paths.computeIfAbsent(path, absent -> new KnownPath());
    }

    /** Gives the document, if the edit has one. The supplier makes the request, without a body or a key. */
    byte[] send(String path, Supplier<Call> request, Content content) {
        KnownPath known = known(path);
        String key = Secrets.random();
        Supplier<Call> edit = () -> content.addTo(request.get())
                .header(Headers.IDEMPOTENCY_KEY, key)
                .timeout(transport.timeout().plus(EDIT_QUEUE));
        for (int round = 0; round < MARKED_ROUNDS && content.isRepeatable(); round++) {
            byte[] document = sendOnce(known, edit.get().header(Headers.EDIT_MARK, known.mark));
            if (document != null) {
                return document;
            }
        }
        return sendUnmarked(known, edit.get());
    }

    /**
     * For a stream, which is never sent twice, and for a path so busy that each mark is forgotten while the edit waits.
     * This attempt applies however late it comes. If it goes unanswered, the repeats therefore only look for its key.
     */
    private byte[] sendUnmarked(KnownPath known, Call edit) {
        byte[] document = sendOnce(known, edit.retries((call, failure) -> {
            call.header(Headers.EDIT_MARK, call.wentUnanswered() ? START : null);
            return retries.pauseAfter(call, failure);
        }));
        if (document == null) {
            throw forgotten();
        }
        return document;
    }

    /** Null if the edit was held back, and has surely not applied. */
    private byte @Nullable [] sendOnce(KnownPath known, Call edit) {
        HttpResponse<byte[]> answer = transport.send(edit);
        answer.headers().firstValue(Headers.EDIT_MARK).ifPresent(mark -> known.mark = mark);
        if (answer.statusCode() != 202) {
            return answer.body();
        }
        if (edit.wentUnanswered()) {
            throw forgotten();
        }
        return null;
    }

    private static OutcomeUnknownException forgotten() {
        return new OutcomeUnknownException(
                "The edit may have applied: an attempt went unanswered, and the path has had too many other edits to tell.",
                null);
    }
}
