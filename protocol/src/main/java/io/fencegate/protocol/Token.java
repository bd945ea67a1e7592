package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.BAD_TOKEN;

import io.fencegate.protocol.internal.Secrets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Proof of a lease: {@code NUMBER.SECRET}. The number orders tokens and may be shown. The secret may not, so {@link
 * #toString} leaves it out.
 */
public record Token(long number, String secret) implements LeaseRef {
    private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,15})\\.([A-Za-z0-9_-]{1,128})");

    /**
     * Reads what {@link #text} wrote. White space around it is ignored.
     *
     * @throws RefusedException with {@code bad-token}, if it has another form
     */
    public static Token parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches() || Long.parseLong(parts.group(1)) > Limits.MAX_TOKEN_NUMBER) {
            throw BAD_TOKEN.because(
                    "A token has the form NUMBER.SECRET. Send the lease's whole 'token' field, without quotes.");
        }
        return new Token(Long.parseLong(parts.group(1)), parts.group(2));
    }

    /** The whole token, secret included. */
    public String text() {
        return number + "." + secret;
    }

    @Override
    public String leaseId() {
        return Secrets.digest(secret);
    }

    @Override
    public String toString() {
        return Long.toString(number);
    }
}
