package io.fencegate.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.ProblemException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.util.Comparator;
import java.util.Locale;

/** Helpers for text that came from outside. */
public final class Text {
    /** The order of UTF-8 bytes, in which S3 and Redis sort. {@link String#compareTo} differs above U+FFFF. */
    public static final Comparator<String> BYTE_ORDER = (left, right) -> {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    };

    private Text() {}

    public static int bytes(String text) {
        return text.getBytes(UTF_8).length;
    }

    /** Whether the text is well-formed Unicode with no control characters. */
    public static boolean isPlain(String text) {
        for (int i = 0, c; i < text.length(); i += Character.charCount(c)) {
            c = text.codePointAt(i);
            if (Character.isISOControl(c) || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
                return false;
            }
        }
        return true;
    }

    /** Replaces control characters, so that the text cannot forge a log line or drive a terminal. */
    public static String oneLine(String text) {
        return text.replaceAll("\\p{Cc}+", " ");
    }

    /** The first line of what the innermost cause says. */
    public static String rootMessage(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null && !(root instanceof ProblemException)) {
            root = root.getCause();
        }
        String message = root.getMessage();
        if (root instanceof FileSystemException onFile && onFile.getReason() == null) {
            // Its message is only the file's name.
            message += ": " + (root instanceof AccessDeniedException ? "permission denied" : inWords(root));
        } else if (message == null) {
            message = inWords(root);
        }
        return oneLine(message.lines().findFirst().orElse(""));
    }

    /** A NoSuchFileException is "no such file". */
    private static String inWords(Throwable failure) {
        return failure.getClass()
                .getSimpleName()
                .replaceFirst("Exception$", "")
                .replaceAll("(?<=[a-z])(?=[A-Z])", " ")
                .toLowerCase(Locale.ROOT);
    }
}
