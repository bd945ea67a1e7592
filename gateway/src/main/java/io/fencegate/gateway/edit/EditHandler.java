package io.fencegate.gateway.edit;

import org.jspecify.annotations.Nullable;

/** Applies one kind of edit. A program that embeds the server can register its own, for {@code POST …?kind}. */
@FunctionalInterface
public interface EditHandler {
    /**
     * Gives the file's new bytes. It may be called again for the same edit, so it must have no side effects, and it
     * must not change its arguments. To refuse, throw {@code ProblemCode.EDIT_FAILED.because(…)}: only this edit fails.
     *
     * @param file null if there is no file
     */
    byte[] apply(byte @Nullable [] file, byte[] body);

    /** The most heap that {@link #apply} takes, with the file and the result. The edit waits until that much is free. */
    default long heapNeeded(long fileBytes, long bodyBytes) {
        return 12 * (fileBytes + bodyBytes);
    }

    /** Whether the file is JSON, which the answer then carries as this edit left it. */
    default boolean editsJson() {
        return false;
    }
}
