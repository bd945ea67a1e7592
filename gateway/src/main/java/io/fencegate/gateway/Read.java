package io.fencegate.gateway;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import java.io.InputStream;
import java.util.Optional;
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

    /**
     * What a reader asks for.
     *
     * @param part in place of a range, the number of a part of the upload that made the file, or else 0. A file whose parts are
     *     not known is one part.
     * @param withDigests whether the answer, the conditions or the part need the file's digests
     */
    public record Request(
            FilePath path,
            boolean withContent,
            Preconditions conditions,
            @Nullable ByteRange range,
            int part,
            boolean withDigests) {
        /** One that needs no digests. */
        public Request(FilePath path, boolean withContent, Preconditions conditions, @Nullable ByteRange range) {
            this(path, withContent, conditions, range, 0, false);
        }

        private boolean isPlain() {
            return withContent && range == null && part == 0 && conditions.equals(Preconditions.NONE);
        }

        private FileInfo describe(FileInfo version, FileStore store) {
            return withDigests ? store.withDigests(path, version) : version;
        }
    }

    private static final int ATTEMPTS = 8;

    /** As {@link #from}, once the fence is raised. */
    static Read fenced(FileStore store, Request request, Fence fence) {
        if (request.isPlain()) {
            return whole(store.raiseAndOpen(request.path(), fence), store, request, false);
        }
        store.raise(request.path(), fence);
        return from(store, request, false);
    }

    private static Read whole(Optional<OpenFile> opened, FileStore store, Request request, boolean replica) {
        OpenFile file = opened.orElseThrow(() -> Failures.notFound(request.path()));
        try {
            return new Read(
                    Kind.WHOLE,
                    request.describe(file.info(), store),
                    new Span(0, file.info().size()),
                    file.content(),
                    replica);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Fails with {@code not-found} if there is no file. */
    static Read from(FileStore store, Request request, boolean replica) {
        FilePath path = request.path();
        if (request.isPlain()) {
            return whole(store.open(path, Span.ALL), store, request, replica);
        }
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            FileInfo found = store.stat(path).orElseThrow(() -> Failures.notFound(path));
            Read plan = plan(request, request.describe(found, store), replica);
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

    private static Read plan(Request request, FileInfo info, boolean replica) {
        Span whole = new Span(0, info.size());
        if (request.conditions().notModified(request.path(), info)) {
            return new Read(Kind.NOT_MODIFIED, info, whole, null, replica);
        }
        ByteRange range = request.range();
        Optional<Span> part;
        if (request.part() > 0) {
            part = info.digests().spanOfPart(request.part());
            if (request.part() == 1 && part.orElse(whole).equals(whole)) {
                return new Read(Kind.WHOLE, info, whole, null, replica);
            }
        } else if (range != null && range.appliesTo(info)) {
            part = range.within(info.size());
        } else {
            return new Read(Kind.WHOLE, info, whole, null, replica);
        }
        part = part.filter(span -> span.length() > 0);

        return new Read(part.isPresent() ? Kind.PART : Kind.OUT_OF_RANGE, info, part.orElse(whole), null, replica);
    }
}
