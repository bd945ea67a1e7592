package io.fencegate.protocol.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.ContentHeader;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text beyond ASCII in the value of an HTTP header. */
public final class HeaderText {
    /** Its groups are the name, and the value either from within quotes or as it stands. */
    private static final Pattern PARAMETER =
            Pattern.compile(";\\s*+([\\w!#$%&'*+.^`|~-]++)\\s*+=\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^;]*+))");

    private static final Pattern BEYOND_ASCII = Pattern.compile("\\P{ASCII}+");

    private HeaderText() {}

    /**
     * The text in a form that any HTTP client can send. ASCII stays as it is, control characters included. The parameters
     * of a Content-Disposition or a Content-Type take the form of RFC 8187, which browsers read. Anything else becomes an
     * encoded word of RFC 2047, as metadata does on AWS.
     */
    public static String ascii(String headerName, String text) {
        if (isAscii(text)) {
            return text;
        }
        boolean hasParameters = headerName.equalsIgnoreCase(ContentHeader.DISPOSITION.headerName())
                || headerName.equalsIgnoreCase(ContentHeader.TYPE.headerName());
        String rewritten = hasParameters
                ? PARAMETER.matcher(text).replaceAll(found -> Matcher.quoteReplacement(asciiParameter(found, text)))
                : text;
        return isAscii(rewritten)
                ? rewritten
                : "=?UTF-8?B?" + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)) + "?=";
    }

    /**
     * The text of a value that was received with one character for each byte, as the JDK's HTTP client gives it. Bytes that
     * are not UTF-8 keep their meaning in ISO-8859-1, which is HTTP's older character set.
     */
    public static String fromBytes(String received) {
        try {
            ByteBuffer bytes = ISO_8859_1.newEncoder().encode(CharBuffer.wrap(received));
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            return received;
        }
    }

    private static String asciiParameter(MatchResult parameter, String header) {
        if (isAscii(parameter.group())) {
            return parameter.group();
        }
        String name = parameter.group(1);
        String quoted = parameter.group(2);
        String value = quoted == null ? parameter.group(3).strip() : quoted.replaceAll("\\\\(.)", "$1");
        if (name.endsWith("*")) {
            return "; " + name + "=" + BEYOND_ASCII.matcher(value).replaceAll(run -> percentEncoded(run.group()));
        }
        // A parameter may appear only once, and readers prefer the extended one anyway.
        boolean alreadyExtended = PARAMETER
                .matcher(header)
                .results()
                .anyMatch(other -> other.group(1).equalsIgnoreCase(name + "*"));
        return alreadyExtended ? "" : "; " + name + "*=UTF-8''" + percentEncoded(value);
    }

    private static String percentEncoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A");
    }

    private static boolean isAscii(String text) {
        return text.chars().allMatch(c -> c < 0x80);
    }
}
