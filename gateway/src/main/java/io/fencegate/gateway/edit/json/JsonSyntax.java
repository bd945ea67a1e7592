package io.fencegate.gateway.edit.json;

import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;

/** Checks that bytes are one JSON value within the limits, so that {@link JsonValue} can trust them. */
final class JsonSyntax {
    static final int MAX_DEPTH = 200;

    /** Finding a repeated name takes memory for each name, which the size in bytes bounds only loosely. */
    private static final int MAX_TOKENS = 1_000_000;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxTokenCount(MAX_TOKENS)
                    .maxNestingDepth(MAX_DEPTH)
                    .build())
            .build();

    private JsonSyntax() {}

    /** The heap that {@link #parse} may need for a text of this size, beside the text. */
    static long heapNeeded(long bytes) {
        return Math.min(14 * bytes, 50L * MAX_TOKENS);
    }

    /** The value, in UTF-8 without a byte order mark. Empty if there is nothing but white space. */
    static Optional<JsonValue> parse(byte[] bytes, ProblemCode ifInvalid, String what) {
        try {
            byte[] text = asUtf8(bytes);
            try (JsonParser parser = FACTORY.createParser(text).enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
                if (parser.nextToken() == null) {
                    return Optional.empty();
                }
                if (parser.skipChildren().nextToken() != null) {
                    throw ifInvalid.because(
                            "%s holds more than one JSON value: the second starts at %s.",
                            what, place(parser.currentTokenLocation()));
                }
            }
            return Optional.of(JsonValue.rootOf(text));
        } catch (StreamConstraintsException e) {
            throw pastLimits(ifInvalid, what).causedBy(e);
        } catch (JsonProcessingException e) {
            throw ifInvalid
                    .because("%s is not valid JSON: %s at %s.", what, fault(e), place(e.getLocation()))
                    .causedBy(e);
        } catch (IOException e) {
            throw ifInvalid.because("%s is not text in UTF-8 or UTF-16.", what).causedBy(e);
        }
    }

    /** A result past the limits could never be edited again. */
    static void requireWithinLimits(byte[] result) {
        try (JsonParser parser = FACTORY.createParser(result)) {
            parser.nextToken();
            parser.skipChildren();
        } catch (IOException e) {
            throw pastLimits(TOO_LARGE, "The result").causedBy(e);
        }
    }

    static ProblemException pastLimits(ProblemCode code, String what) {
        return code.because(
                "%s is past the limits for JSON: %d levels, a million tokens, 1,000 digits in a number and 50,000 bytes in a name.",
                what, MAX_DEPTH);
    }

    /** The text of a string literal that has escapes. */
    static String unescape(byte[] text, int start, int end) {
        try (JsonParser parser = FACTORY.createParser(text, start, end - start)) {
            parser.nextToken();
            return parser.getText();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Jackson recognises the encoding, and reads any but UTF-8 through a Reader. */
    private static byte[] asUtf8(byte[] bytes) throws IOException {
        byte[] utf8 = bytes;
        try (JsonParser parser = FACTORY.createParser(bytes)) {
            if (parser.getInputSource() instanceof Reader other) {
                StringWriter text = new StringWriter();
                other.transferTo(text);
                utf8 = text.toString().getBytes(UTF_8);
            }
        }
        int start = 0;
        while (utf8.length >= start + 3 && new String(utf8, start, 3, UTF_8).equals("\uFEFF")) {
            start += 3;
        }
        // Jackson would take a zero byte near the start for yet another encoding.
        if (new String(utf8, start, Math.min(4, utf8.length - start), ISO_8859_1).contains("\0")) {
            throw new CharConversionException();
        }
        return start == 0 ? utf8 : Arrays.copyOfRange(utf8, start, utf8.length);
    }

    private static String fault(JsonProcessingException failure) {
        String message = failure.getOriginalMessage();
        if (message.startsWith("Duplicate field")) {
            return "the name" + message.substring("Duplicate field".length()) + " is repeated";
        }
        if (message.startsWith("Invalid UTF-8")) {
            return "there is a byte that is not UTF-8";
        }
        return message.startsWith("Unexpected end-of-input") ? "it ends too early" : "there is unexpected text";
    }

    private static String place(JsonLocation location) {
        return "line " + location.getLineNr() + ", column " + location.getColumnNr();
    }
}
