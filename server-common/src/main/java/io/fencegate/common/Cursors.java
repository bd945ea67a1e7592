package io.fencegate.common;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.ProblemException;
import java.util.Base64;

/** A position in a listing, in a form that needs no escaping in a URL. The empty cursor is the start. */
public final class Cursors {
    private Cursors() {}

    public static String encode(String position) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(position.getBytes(UTF_8));
    }

    public static String decode(String cursor) {
        try {
            return new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
        } catch (IllegalArgumentException e) {
            throw invalid().causedBy(e);
        }
    }

    public static ProblemException invalid() {
        return BAD_REQUEST.because("The cursor is not one that this listing gave out.");
    }
}
