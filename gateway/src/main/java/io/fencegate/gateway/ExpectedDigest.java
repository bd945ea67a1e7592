package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.BAD_DIGEST;

import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.Body;
import java.io.IOException;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** The digest that a sender says its body has. */
public final class ExpectedDigest {
    private final String header;
    private final MessageDigest digest;
    private final byte[] expected;
    private boolean checked;

    /**
     * @param header where the sender gave it, for messages
     * @param algorithm a name that {@link MessageDigest} knows
     * @throws RefusedException with {@code bad-digest}, if the text is no such digest in base64
     */
    public ExpectedDigest(String header, String algorithm, String base64) {
        this.header = header;
        try {
            digest = MessageDigest.getInstance(algorithm);
            expected = Base64.getDecoder().decode(base64);
        } catch (NoSuchAlgorithmException | IllegalArgumentException e) {
            throw malformed(header, algorithm).causedBy(e);
        }
        if (expected.length != digest.getDigestLength()) {
            throw malformed(header, algorithm);
        }
    }

    private static ProblemException malformed(String header, String algorithm) {
        return BAD_DIGEST.because(
                "%s must hold the %s of the body in base64, not in hex. Nothing was written.", header, algorithm);
    }

    /** The same bytes. If they have another digest, this fails with {@code bad-digest}, or the stream does at its end. */
    public Body check(Body body) {
        if (body instanceof Body.Streamed streamed) {
            return new Body.Streamed(checkedAtItsEnd(streamed.open()), streamed.length());
        }
        digest.update(((Body.Bytes) body).bytes());
        verify();
        return body;
    }

    private InputStream checkedAtItsEnd(InputStream content) {
        return new DigestInputStream(content, digest) {
            @Override
            public int read() throws IOException {
                return verifiedIfEnd(super.read());
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return verifiedIfEnd(super.read(buffer, offset, length));
            }
        };
    }

    private int verifiedIfEnd(int result) {
        if (result < 0 && !checked) {
            verify();
        }
        return result;
    }

    private void verify() {
        if (!MessageDigest.isEqual(expected, digest.digest())) {
            throw BAD_DIGEST.because("The body does not match its %s. Nothing was written.", header);
        }
        checked = true;
    }
}
