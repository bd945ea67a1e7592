package io.fencegate.protocol;

/** The store has said no for good: denied, full, over quota or invalid. The message has the store's own reason. */
public final class StoreRefusedException extends ProblemException {

    StoreRefusedException(ProblemCode code, String message) {
        super(code, message);
    }
}
