package io.fencegate.protocol;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * A failure that has a {@link ProblemCode}. Its type says what the caller may conclude:
 *
 * <ul>
 *   <li>{@link RefusedException}: the request breaks a rule.
 *   <li>{@link TemporaryException}: the same request may work later. No other type is worth a retry.
 *   <li>{@link StoreRefusedException}: the store has said no for good.
 *   <li>{@link DamagedStateException}: Fencegate's own state cannot be read.
 *   <li>{@link CommitUnknownException}: a file may have changed. After each of the other types, none has.
 * </ul>
 *
 * <p>The message may be shown to the caller, so it never holds a secret.
 */
public abstract sealed class ProblemException extends RuntimeException
        permits RefusedException,
                TemporaryException,
                StoreRefusedException,
                DamagedStateException,
                CommitUnknownException {

    private final ProblemCode code;

    ProblemException(ProblemCode code, String message) {
        super(message);
        this.code = code;
    }

    /** Why it failed. */
    public ProblemCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** Whether its code is one of these. */
    public boolean is(ProblemCode... codes) {
        return List.of(codes).contains(code);
    }

    /** Sets the cause, which can be done once, and gives this exception. */
    public ProblemException causedBy(Throwable cause) {
        initCause(cause);
        return this;
    }
}
