package io.fencegate.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.web.Reply;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes an answer in S3's XML. */
final class XmlWriter {
    static final String MEDIA_TYPE = "application/xml";

    private static final String DECLARATION = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
    private static final DateTimeFormatter MILLISECONDS_UTC =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    private final StringBuilder xml = new StringBuilder(DECLARATION);
    private final Deque<String> open = new ArrayDeque<>();

    private XmlWriter(String root, String attributes) {
        xml.append('<').append(root).append(attributes).append('>');
        open.push(root);
    }

    XmlWriter(String root) {
        this(root, " xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\"");
    }

    /** Errors have no namespace. */
    static XmlWriter error() {
        return new XmlWriter("Error", "");
    }

    /** An ETag as S3 shows it, in XML and in headers. */
    static String quoted(String etag) {
        return '"' + etag + '"';
    }

    /** What every answer starts with. */
    static Reply beginning() {
        return Reply.of(200, MEDIA_TYPE, DECLARATION.getBytes(UTF_8));
    }

    XmlWriter start(String name) {
        xml.append('<').append(name).append('>');
        open.push(name);
        return this;
    }

    XmlWriter end() {
        xml.append("</").append(open.pop()).append('>');
        return this;
    }

    /** Adds an element with this text. Null adds nothing. */
    XmlWriter add(String name, @Nullable Object value) {
        return value == null
                ? this
                : start(name)
                        .text(value instanceof Instant time ? MILLISECONDS_UTC.format(time) : value.toString())
                        .end();
    }

    /** Control characters are written as references, as S3 does. A parser would otherwise turn a CR into a LF. */
    XmlWriter text(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '&' -> xml.append("&amp;");
                case '<' -> xml.append("&lt;");
                case '>' -> xml.append("&gt;");
                case '"' -> xml.append("&quot;");
                default -> {
                    if (c < ' ' || c >= 0xFFFE) {
                        xml.append("&#").append((int) c).append(';');
                    } else {
                        xml.append(c);
                    }
                }
            }
        }
        return this;
    }

    /** Closes the elements that are still open. */
    Reply reply(int status) {
        while (!open.isEmpty()) {
            end();
        }
        return Reply.of(status, MEDIA_TYPE, xml.toString().getBytes(UTF_8));
    }
}
