package io.fencegate.protocol;

/** A store answered "not now". Unlike silence, that proves that it did not carry the request out. */
public final class ThrottledException extends TemporaryException {

    /** With the store's own words. */
    public ThrottledException(String message) {
        super(message);
    }
}
