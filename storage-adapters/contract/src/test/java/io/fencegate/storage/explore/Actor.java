package io.fencegate.storage.explore;

import io.fencegate.internal.http.Call;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.ProblemException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A gateway that runs a {@link Scenario.Program}, at one point in its life.
 *
 * <p>The program is deterministic, so an actor is just the replies that it has had. To find its next request, the real
 * code runs again from the start on those replies. That needs no threads, and lets equal states be merged.
 */
public final class Actor<W> {
    public enum Outcome {
        APPLIED,
        REFUSED,
        UNKNOWN,

        /** It succeeded and had nothing to change. */
        OBSERVED,

        FOUND_KEY,

        /** It was no request of a client's, so nobody relies on how it ended. */
        UNSEEN
    }

    /** The version that it read is null if it read none. */
    public record Result(String operation, long token, Outcome outcome, String read) {}

    /** Unwinds the program at its first request that has no reply yet. */
    private static final class Suspended extends Error {
        private static final long serialVersionUID = 1;

        Suspended() {
            super(null, null, false, false);
        }
    }

    final List<Result> results = new ArrayList<>();

    /** Null when the program has ended. */
    Port.Call<W> next;

    /** The actor and its next request, as a schedule names them. */
    String nextStep;

    private final String name;
    private final Scenario.Program<W> program;
    private final List<Object> replies;
    private final Map<Object, Actor<W>> successors = new HashMap<>();
    private String operation;
    private String read;

    Actor(String name, Scenario.Program<W> program, List<Object> replies) {
        this.name = name;
        this.program = program;
        this.replies = replies;
        AtomicInteger ids = new AtomicInteger();
        try {
            program.run(replayingPort(), () -> name + ids.incrementAndGet(), this::attempt);
        } catch (Suspended atTheNextRequest) {
            nextStep = name + " " + next.name();
        }
    }

    Actor<W> after(Object reply) {
        return successors.computeIfAbsent(
                reply,
                key -> new Actor<>(
                        name,
                        program,
                        Stream.concat(replies.stream(), Stream.of(reply)).toList()));
    }

    private Port<W> replayingPort() {
        Iterator<Object> recorded = replies.iterator();
        return new Port<>() {
            @Override
            public Object send(Call<W> call) {
                if (recorded.hasNext()) {
                    return Port.unwrap(recorded.next());
                }
                next = next == null ? call : next;
                throw new Suspended();
            }

            @Override
            public void saw(String version) {
                read = version;
            }

            @Override
            public String operation() {
                return operation;
            }
        };
    }

    private void attempt(long token, Supplier<Outcome> work) {
        operation = name + results.size() + "@" + token;
        read = null;
        Outcome outcome;
        try {
            outcome = work.get();
        } catch (ProblemException e) {
            outcome = e instanceof CommitUnknownException ? Outcome.UNKNOWN : Outcome.REFUSED;
        }
        if (next != null) {
            // The request was made by the close of a try-with-resources, which has suppressed the suspension.
            throw new Suspended();
        }
        results.add(new Result(operation, token, outcome, read));
    }
}
