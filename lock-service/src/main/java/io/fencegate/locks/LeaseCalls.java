package io.fencegate.locks;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Result;
import io.fencegate.protocol.LeaseBatch;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.Token;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Acquiring without a wait, renewing and releasing, as steps that can run alone or share one request to the store. */
record LeaseCalls(LeaseStore store, ExpirySweeper sweeper) {
    /** A command, and what its reply means to the caller: a lease, nothing, or a refusal that it throws. */
    record Step<R>(Command<R> command, Function<R, Optional<LeaseInfo>> finish) {
        Optional<LeaseInfo> runOn(LeaseStore store) {
            return finish.apply(store.execute(command));
        }

        private LockService.Outcome outcome(Result result) {
            try {
                return new LockService.Outcome(
                        finish.apply(result.replyTo(command)).orElse(null), null);
            } catch (ProblemException failure) {
                return new LockService.Outcome(null, failure);
            }
        }
    }

    Step<?> acquire(LeaseRequest request) {
        return new Step<>(request.command(false), answer -> {
            if (answer.lease() == null) {
                throw request.lockHeld(answer.holders());
            }
            return watched(answer.lease().withSecret(request.secret()));
        });
    }

    Step<?> renew(Token token, @Nullable Long ttlMs) {
        return new Step<>(
                new Command.Renew(token.leaseId(), token.number(), ttlMs == null ? 0 : LeaseRequest.validTtl(ttlMs)),
                found -> watched(LockService.live(token, found.lease())));
    }

    Step<?> release(Token token, long keepForMs, @Nullable List<String> keepNames) {
        return new Step<>(new Command.Release(token.leaseId(), token.number(), keepForMs, keepNames), released -> {
            if (!released) {
                throw LockService.ended(token.number());
            }
            if (keepForMs > 0) {
                sweeper.sweepIn(keepForMs);
            }
            return Optional.empty();
        });
    }

    private Optional<LeaseInfo> watched(LeaseInfo lease) {
        sweeper.sweepIn(lease.expiresInMs());
        return Optional.of(lease);
    }

    /** See {@link LockService#batch}. */
    List<LockService.Outcome> run(Caller caller, LeaseBatch batch) {
        List<LeaseBatch.BatchedCall> calls = requireNonNullElse(batch.calls(), List.of());
        Limits.within("The number of calls", calls.size(), 1, LeaseBatch.MAX_CALLS);
        List<Step<?>> steps =
                calls.stream().<Step<?>>map(call -> stepOf(caller, call)).toList();
        List<Result> results =
                store.executeAll(steps.stream().<Command<?>>map(Step::command).toList());
        return IntStream.range(0, steps.size())
                .mapToObj(i -> steps.get(i).outcome(results.get(i)))
                .toList();
    }

    private Step<?> stepOf(Caller caller, LeaseBatch.@Nullable BatchedCall call) {
        if (call == null
                || Stream.of(call.acquire(), call.renew(), call.release())
                                .filter(Objects::nonNull)
                                .count()
                        != 1
                || (call.idempotencyKey() != null && call.acquire() == null)
                || (call.ttlMs() != null && call.renew() == null)) {
            throw BAD_REQUEST.because(
                    "Each call has one of acquire, renew and release. Only acquire takes idempotencyKey, and only renew takes ttlMs beside it.");
        }
        if (call.acquire() == null) {
            return call.renew() != null
                    ? renew(Token.parse(call.renew()), call.ttlMs())
                    : release(Token.parse(requireNonNull(call.release())), 0, null);
        }
        LeaseRequest request = LeaseRequest.of(call.acquire(), caller, call.idempotencyKey());
        if (request.waitMs() > 0) {
            throw BAD_REQUEST.because("No call of a batch waits. To wait for a lease, use POST /v1/leases.");
        }
        return acquire(request);
    }
}
