package io.fencegate.protocol.internal;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.ProblemException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.Optional;

/** Paths and queries in URLs: percent-encoded UTF-8, decoded once, in which {@code +} is a plus. */
public final class Urls {
    private Urls() {}

    /** Encodes everything but the slashes. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("%2F", "/");
    }

    /** As {@link #encode}, for a header that people read. The signs in {@code user@host:pid} stay as they are. */
    public static String encodeReadably(String text) {
        return encode(text).replace("%40", "@").replace("%3A", ":");
    }

    /** Unlike {@link java.net.URLDecoder}, refuses malformed UTF-8, which would let two spellings name one file. */
    public static String decode(String encoded) {
        // The HTTP server has already turned malformed raw bytes into this character.
        if (encoded.indexOf('\uFFFD') >= 0) {
            throw notUtf8();
        }
        byte[] raw = encoded.getBytes(UTF_8);
        ByteBuffer decoded = ByteBuffer.allocate(raw.length);
        for (int i = 0; i < raw.length; i++) {
            if (raw[i] != '%') {
                decoded.put(raw[i]);
            } else if (i + 2 < raw.length && HexFormat.isHexDigit(raw[i + 1]) && HexFormat.isHexDigit(raw[i + 2])) {
                decoded.put((byte) (HexFormat.fromHexDigit(raw[++i]) << 4 | HexFormat.fromHexDigit(raw[++i])));
            } else {
                throw BAD_PATH.because("The URL has a %% without two hex digits. Write a percent sign as %%25.");
            }
        }
        try {
            return UTF_8.newDecoder().decode(decoded.flip()).toString();
        } catch (CharacterCodingException e) {
            throw notUtf8().causedBy(e);
        }
    }

    private static ProblemException notUtf8() {
        return BAD_PATH.because("The URL is not percent-encoded UTF-8.");
    }

    /** What keeps the URL from being that of a server, if anything does. The text never repeats the URL, which may hold a password. */
    public static Optional<String> faultAsServer(URI url) {
        return faultInHost(url)
                .or(() -> (String.valueOf(url.getScheme()).matches("https?")
                                && url.getHost() != null
                                && url.getUserInfo() == null)
                        ? Optional.empty()
                        : Optional.of("Give a URL such as http://127.0.0.1:7400, with no user or password."));
    }

    /** Docker Compose and others make names with underscores, which {@link URI} does not take for a host. */
    public static Optional<String> faultInHost(URI url) {
        return (url.getHost() == null && String.valueOf(url.getAuthority()).matches("(.*@)?[^@]*_[^@]*"))
                ? Optional.of(
                        "Java cannot connect to a host whose name has an underscore. Use its address, or an alias without one.")
                : Optional.empty();
    }
}
