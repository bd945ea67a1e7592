package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.INTERNAL_ERROR;

import java.util.List;
import java.util.stream.Stream;

/** A failure that has a {@link ProblemCode}. Its message may be shown to the caller, so it never holds a secret. */
public final class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Problem problem;
    private boolean outage;

    public ProblemException(Problem problem) {
        super(problem.detail());
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }

    public ProblemCode code() {
        return ProblemCode.fromCode(problem.code()).orElse(INTERNAL_ERROR);
    }

    public boolean is(ProblemCode... codes) {
        return List.of(codes).contains(code());
    }

    public ProblemException causedBy(Throwable cause) {
        initCause(cause);
        return this;
    }

    /** Marks this as a failure of a store or service as a whole, and not of one request or path. */
    public ProblemException outage(Throwable cause) {
        outage = true;
        return causedBy(cause);
    }

    /** Whether an {@link #outage} lies behind this failure. Only those count against a circuit breaker. */
    public boolean isOutage() {
        return outage
                || Stream.concat(Stream.ofNullable(getCause()), Stream.of(getSuppressed()))
                        .anyMatch(reason -> reason instanceof ProblemException other && other.isOutage());
    }
}
