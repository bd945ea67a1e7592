package io.fencegate.gateway;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.Failures;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a read of a file that exists.
 *
 * @param content the bytes of {@code span}, to be closed; null if none are sent
 */
public record Read(
        Kind kind, FileInfo info, Span span, @Nullable InputStream content, boolean fromReplica) {
    /** What the conditions and the range of the request led to. */
    public enum Kind {
        WHOLE,
        PART,
        NOT_MODIFIED,
        OUT_OF_RANGE
    }

    /** What a reader asks for. */
    public record Request(
            FilePath path,
            boolean withContent,
            Preconditions conditions,
            @Nullable ByteRange range) {}

    private static final int ATTEMPTS = 8;

    /** Fails with {@code not-found} if there is no file. */
    static Read from(FileStore store, Request request, boolean replica) {
        FilePath path = request.path();
        Supplier<ProblemException> missing = () -> Failures.notFound(path);
        if (request.withContent()
                && request.range() == null
                && request.conditions().equals(Preconditions.NONE)) {
            OpenFile file = store.open(path, Span.ALL).orElseThrow(missing);
            return new Read(Kind.WHOLE, file.info(), new Span(0, file.info().size()), file.content(), replica);
        }
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Read plan = plan(request, store.stat(path).orElseThrow(missing), replica);
            if (!request.withContent() || plan.kind == Kind.NOT_MODIFIED || plan.kind == Kind.OUT_OF_RANGE) {
                return plan;
            }
            Optional<OpenFile> file = store.open(path, plan.kind == Kind.WHOLE ? Span.ALL : plan.span);
            if (file.isPresent() && file.get().info().etag().equals(plan.info.etag())) {
                return new Read(plan.kind, plan.info, plan.span, file.get().content(), replica);
            }
            file.ifPresent(OpenFile::close);
        }
        throw Failures.contended(path);
    }

    /** What the conditions and the range of the request make of a version, without its bytes. */
    public static Read withoutContent(Request request, FileInfo info) {
        return plan(request, info, false);
    }

    private static Read plan(Request request, FileInfo info, boolean replica) {
        Span whole = new Span(0, info.size());
        if (request.conditions().notModified(request.path(), info)) {
            return new Read(Kind.NOT_MODIFIED, info, whole, null, replica);
        }
        ByteRange range = request.range();
        if (range == null || !range.appliesTo(info)) {
            return new Read(Kind.WHOLE, info, whole, null, replica);
        }
        Optional<Span> part = range.within(info.size());
        return new Read(part.isPresent() ? Kind.PART : Kind.OUT_OF_RANGE, info, part.orElse(whole), null, replica);
    }
}
