package io.fencegate.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.internal.Batcher;
import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Transport;
import io.fencegate.protocol.LeaseBatch;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Problem;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets the lease calls of several threads share one request. A batch is only a first try: a call that did not succeed in
 * one is sent by itself, so it waits, fails and is repeated as it would have been without.
 */
final class SharedRequests {
    /** A request on a local network has ended by then. One that is slower holds the next back no longer. */
    static final Duration LONGEST_HOLD = Duration.ofMillis(5);

    /** So that a full batch fits into a request. */
    private static final int MAX_CALL_BYTES = 800;

    /** One call, in both of its forms. */
    private record Queued(Call plain, LeaseBatch.BatchedCall batched, boolean mayWait) {}

    private enum Failed {
        NOT_RUN,
        MAY_HAVE_RUN
    }

    private record Tried(
            @Nullable LeaseInfo lease, @Nullable Failed failed) {}

    private final Transport transport;
    private final Batcher<Queued, Tried> batcher =
            new Batcher<>(LeaseBatch.MAX_CALLS, LONGEST_HOLD, this::sendTogether);

    SharedRequests(Transport transport) {
        this.transport = transport;
    }

    LeaseInfo acquire(Call plain, LeaseRequests.Acquire body, String key) {
        var atOnce = new LeaseRequests.Acquire(
                body.names(), body.ttlMs(), null, body.maxHoldMs(), body.owner(), null, body.mode(), body.permits());
        return requireNonNull(send(new Queued(
                plain,
                new LeaseBatch.BatchedCall(atOnce, key, null, null, null),
                requireNonNullElse(body.waitMs(), 0L) > 0)));
    }

    LeaseInfo renew(Call plain, Token token, long ttlMs) {
        return requireNonNull(
                send(new Queued(plain, new LeaseBatch.BatchedCall(null, null, token.text(), ttlMs, null), false)));
    }

    void release(Call plain, Token token) {
        send(new Queued(plain, new LeaseBatch.BatchedCall(null, null, null, null, token.text()), false));
    }

    private @Nullable LeaseInfo send(Queued call) {
        if (call.plain().bodyBytes() <= MAX_CALL_BYTES) {
            Tried tried;
            try {
                tried = batcher.send(List.of(call)).get(0);
            } catch (InterruptedException e) {
                throw FencegateException.interrupted(e);
            }
            if (tried.failed() == null) {
                return tried.lease();
            } else if (tried.failed() == Failed.MAY_HAVE_RUN) {
                call.plain().noteLostAttempt();
            }
        }
        return sendAlone(call);
    }

    private @Nullable LeaseInfo sendAlone(Queued call) {
        byte[] answer = transport.send(call.plain()).body();
        return call.batched().release() != null ? null : Json.read(answer, LeaseInfo.class);
    }

    private List<Tried> sendTogether(List<Queued> calls) {
        if (calls.size() == 1) {
            // Nobody should gather behind a request that may wait for a lease.
            return List.of(
                    calls.get(0).mayWait()
                            ? new Tried(null, Failed.NOT_RUN)
                            : new Tried(sendAlone(calls.get(0)), null));
        }
        Call batch = Call.post(
                        "leases/batch",
                        new LeaseBatch(calls.stream().map(Queued::batched).toList()))
                .timeout(calls.stream()
                        .map(call -> call.mayWait() ? transport.timeout() : transport.timeout(call.plain()))
                        .min(Comparator.naturalOrder())
                        .orElseThrow())
                .retries(RetryPolicy.NONE::pauseAfter);
        try {
            return transport.json(batch, LeaseBatch.BatchResults.class).results().stream()
                    .map(SharedRequests::tried)
                    .toList();
        } catch (FencegateException | UncheckedIOException e) {
            Session.LOG.log(System.Logger.Level.DEBUG, "A batch of lease calls failed, so each is sent alone", e);
            return Collections.nCopies(calls.size(), new Tried(null, Failed.MAY_HAVE_RUN));
        }
    }

    private static Tried tried(LeaseBatch.BatchResult result) {
        Problem problem = result.problem();
        return new Tried(
                result.lease(), problem == null ? null : problem.status() < 500 ? Failed.NOT_RUN : Failed.MAY_HAVE_RUN);
    }
}
