package io.fencegate.server.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where audit lines go: to a file of their own, or else to the log. */
public final class AuditLog {
    private static final Logger LINES = LoggerFactory.getLogger("io.fencegate.audit");
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    /** JSON lets these stand, but some readers break lines at them, and terminals obey them. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

    private static final Set<StandardOpenOption> APPENDING =
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    private static final FileAttribute<?> NOT_FOR_OTHERS =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r-----"));

    private final @Nullable Path file;
    private final AtomicBoolean failing = new AtomicBoolean();

    /** Throws a {@link SetupException} if there is a file, and it cannot be written. */
    public AuditLog(@Nullable Path file) {
        this.file = file;
        try {
            if (file != null) {
                append(file, "");
            }
        } catch (IOException e) {
            throw new SetupException("Cannot write the audit file " + file, e);
        }
    }

    /** For the metrics: whether the last line could not be written to the file. */
    public boolean isFailing() {
        return failing.get();
    }

    /** The change has ended, so a line that the file does not take goes to the log. */
    void write(RequestAudit.Line entry) {
        if (file == null && !LINES.isInfoEnabled()) {
            return;
        }
        String line = INVISIBLE
                .matcher(Json.text(entry))
                .replaceAll(found -> Matcher.quoteReplacement(escaped(found.group())));
        if (file != null) {
            try {
                // A write that failed may have left half a line.
                append(file, (failing.get() ? "\n" : "") + line + "\n");
                failing.set(false);
                return;
            } catch (IOException e) {
                if (!failing.getAndSet(true)) {
                    LOG.error("Audit lines go to the log until {} can be written again: {}", file, Text.rootMessage(e));
                }
            }
        }
        LINES.info("{}", line);
    }

    private static String escaped(String text) {
        return text.chars().mapToObj("\\u%04x"::formatted).collect(Collectors.joining());
    }

    /** The file is opened for each line, so it can be rotated by renaming, and shared among processes. */
    private static void append(Path file, String text) throws IOException {
        try (OutputStream out = Channels.newOutputStream(Files.newByteChannel(file, APPENDING, NOT_FOR_OTHERS))) {
            out.write(text.getBytes(UTF_8));
        }
    }
}
