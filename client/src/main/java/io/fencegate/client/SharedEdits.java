package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.internal.Batcher;
import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Transport;
import io.fencegate.protocol.EditGroup;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Problem;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets the edits that several threads make to one path share a request. As in {@link SharedRequests}, that is only a
 * first try: an edit that has failed in it is sent by itself, with the same key and mark.
 */
final class SharedEdits {
    /** The document is empty unless the edit is a patch, and null if the edit was held back. */
    record Answer(@Nullable String document, @Nullable Long mark) {}

    /** One edit, in both of its forms. */
    private record Queued(Call plain, EditGroup.GroupedEdit grouped) {}

    private final Transport transport;
    private final String target;

    /** Each edit gets back what its own thread has left to do. */
    private final Batcher<Queued, Supplier<Answer>> batcher =
            new Batcher<>(EditGroup.MAX_EDITS, SharedRequests.LONGEST_HOLD, this::sendTogether);

    SharedEdits(Transport transport, String path) {
        this.transport = transport;
        this.target = Targets.of("edits", path);
    }

    Answer send(Call plain, EditGroup.GroupedEdit grouped) {
        try {
            return batcher.send(List.of(new Queued(plain, grouped))).get(0).get();
        } catch (InterruptedException e) {
            throw new OutcomeUnknownException(
                    "The edit may have applied: the thread was interrupted while another sent it.",
                    FencegateException.interrupted(e));
        }
    }

    Answer sendAlone(Call plain) {
        HttpResponse<byte[]> answer = transport.send(plain);
        return new Answer(
                answer.statusCode() == 202 ? null : new String(answer.body(), UTF_8),
                answer.headers()
                        .firstValue(Headers.EDIT_MARK)
                        .map(Long::valueOf)
                        .orElse(null));
    }

    private List<Supplier<Answer>> sendTogether(List<Queued> edits) {
        if (edits.size() == 1) {
            Answer answer = sendAlone(edits.get(0).plain());
            return List.of(() -> answer);
        }
        Call group = Call.post(
                        target,
                        new EditGroup(edits.stream().map(Queued::grouped).toList()))
                .timeout(transport.timeout(edits.get(0).plain()))
                .retries(RetryPolicy.NONE::pauseAfter);
        try {
            var results = transport.json(group, EditGroup.EditResults.class).results();
            return IntStream.range(0, edits.size())
                    .mapToObj(i -> rest(edits.get(i), results.get(i)))
                    .toList();
        } catch (FencegateException | UncheckedIOException e) {
            Session.LOG.log(System.Logger.Level.DEBUG, "A group of edits failed, so each is sent alone", e);
            boolean mayHaveApplied = group.wentUnanswered() || e instanceof UncheckedIOException;
            return edits.stream().map(edit -> again(edit, mayHaveApplied)).toList();
        }
    }

    private Supplier<Answer> rest(Queued edit, EditGroup.EditResult result) {
        Problem problem = result.problem();
        if (problem == null) {
            boolean heldBack = requireNonNullElse(result.heldBack(), false);
            return () -> new Answer(heldBack ? null : requireNonNullElse(result.document(), ""), result.mark());
        }
        if (!problem.code().equals(LOCK_HELD.code())) {
            return again(edit, problem.code().equals(OUTCOME_UNKNOWN.code()));
        }
        // It has had its whole wait for the lease.
        return () -> {
            throw new LockBusyException(problem.detail(), requireNonNullElse(problem.holders(), List.of()));
        };
    }

    private Supplier<Answer> again(Queued edit, boolean mayHaveApplied) {
        return () -> {
            if (mayHaveApplied) {
                edit.plain().noteLostAttempt();
            }
            return sendAlone(edit.plain());
        };
    }
}
