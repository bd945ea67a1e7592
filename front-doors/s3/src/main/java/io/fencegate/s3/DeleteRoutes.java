package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.fencegate.common.Caller;
import io.fencegate.common.Identity;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.KeyChanges;
import io.fencegate.gateway.Preconditions;
import io.fencegate.internal.Parallel;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.FileInfo;
import io.fencegate.web.Admission;
import io.fencegate.web.Reply;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** DeleteObject and DeleteObjects. */
record DeleteRoutes(CredentialGateway gateway, KeyChanges leased) {
    private static final int MAX_KEYS = 1000;

    /** A key, and what the request expects of its file. As in S3, a file that is gone meets every condition. */
    private record Deletion(String key, Preconditions conditions, Optional<Long> size, Optional<Instant> modified) {

        void check(FilePath path, @Nullable FileInfo current) {
            if (current == null) {
                return;
            }
            conditions.checkChange(path, current);
            if (size.filter(bytes -> bytes != current.size()).isPresent()
                    || modified.filter(time ->
                                    time.getEpochSecond() != current.modified().getEpochSecond())
                            .isPresent()) {
                throw PRECONDITION_FAILED.because(
                        "'%s' has another size or time than the request expects. Nothing was deleted.", path);
            }
        }
    }

    CompletableFuture<Reply> one(S3Request request) {
        Message message = request.message();
        Deletion deletion = deletion(
                message.key(),
                request.conditions(""),
                message.header("x-amz-if-match-size"),
                message.header("x-amz-if-match-last-modified-time"));
        if (worthDoing(request, List.of(deletion)).isEmpty()) {
            gateway.requireLive(request.who());
            return completedFuture(Reply.empty(204));
        }
        FilePath path = request.keys().pathOf(deletion.key());
        Function<Identity, Reply> delete = who -> {
            gateway.delete(who, path, current -> deletion.check(path, current));
            return Reply.empty(204);
        };
        return leased.run(request.who(), ChangeType.DELETE, path, request, delete, CompletableFuture::completedFuture);
    }

    /** Tools overlook the errors of single keys in a 200. So only a failed condition is one, and all else fails the whole request. */
    CompletableFuture<Reply> many(S3Request request) {
        XmlElement document = XmlElement.parse(request.checkedBytes(), "Delete").allowing(Set.of("Object", "Quiet"));
        boolean quiet = document.optional("Quiet")
                .filter(text -> text.strip().equalsIgnoreCase("true"))
                .isPresent();
        List<Deletion> deletions =
                document.all("Object").stream().map(DeleteRoutes::deletion).toList();
        if (deletions.isEmpty() || deletions.size() > MAX_KEYS) {
            throw XmlElement.malformed("it must name from 1 to " + MAX_KEYS + " objects");
        }
        List<Deletion> todo = worthDoing(request, deletions);
        gateway.requireChangeable(request.who(), ChangeType.DELETE, pathsOf(request, todo));
        Batch batch = new Batch(request, new ConcurrentLinkedDeque<>(todo), new ConcurrentHashMap<>());

        return deleteRest(batch, () -> result(deletions, batch.unmet(), quiet));
    }

    /** Each once, and without the names of folders that lead to the credentials' own: those are no files, and not theirs to delete. */
    private List<Deletion> worthDoing(S3Request request, List<Deletion> deletions) {
        Caller caller = request.who().caller();
        caller.require(Caller.Role.WRITE);
        List<Deletion> visible = deletions.stream()
                .distinct()
                .filter(deletion -> !request.keys().leadsToOwn(deletion.key(), caller))
                .toList();
        Set<FilePath> folders = gateway.folderNames(request.who(), pathsOf(request, visible));
        return visible.stream()
                .filter(deletion -> !folders.contains(request.keys().pathOf(deletion.key())))
                .toList();
    }

    private static List<FilePath> pathsOf(S3Request request, List<Deletion> deletions) {
        return deletions.stream()
                .map(deletion -> request.keys().pathOf(deletion.key()))
                .toList();
    }

    private static Reply result(List<Deletion> deletions, Map<Deletion, ProblemException> unmet, boolean quiet) {
        XmlWriter xml = new XmlWriter("DeleteResult");
        for (Deletion deletion : deletions) {
            ProblemException failure = unmet.get(deletion);
            if (failure != null) {
                xml.start("Error")
                        .add("Key", deletion.key())
                        .add("Code", S3Error.of(failure).code())
                        .add("Message", failure.getMessage())
                        .end();
            } else if (!quiet) {
                xml.start("Deleted").add("Key", deletion.key()).end();
            }
        }
        return xml.reply(200);
    }

    /** @param unmet those whose conditions have failed */
    private record Batch(S3Request request, Deque<Deletion> left, Map<Deletion, ProblemException> unmet) {}

    /** Deletes several at a time until one's file is locked, waits for that one without a thread, and goes on. */
    private CompletableFuture<Reply> deleteRest(Batch batch, Supplier<Reply> answer) {
        S3Request request = batch.request();
        Queue<Deletion> locked = new ConcurrentLinkedQueue<>();
        Parallel.forEach(
                Stream.generate(() -> locked.isEmpty() ? batch.left().poll() : null)
                        .takeWhile(Objects::nonNull)
                        .iterator(),
                Math.min(Admission.BATCH_CALLS, batch.left().size()),
                CommitUnknownException.class,
                deletion -> {
                    try {
                        if (!tryToDelete(batch, deletion)) {
                            locked.add(deletion);
                        }
                    } catch (ProblemException failure) {
                        throw ofBatch(deletion, failure);
                    }
                });
        Deletion next = locked.poll();
        if (next == null) {
            return completedFuture(answer.get());
        }
        locked.forEach(batch.left()::addFirst);
        FilePath path = request.keys().pathOf(next.key());
        AtomicBoolean deleted = new AtomicBoolean();
        return leased.run(request.who(), ChangeType.DELETE, path, request, who -> delete(batch, next, who), done -> {
                    deleted.set(true);
                    return deleteRest(batch, answer);
                })
                .exceptionallyCompose(thrown -> CompletableFuture.failedFuture(
                        !deleted.get() && Threads.unwrapped(thrown) instanceof ProblemException failure
                                ? ofBatch(next, failure)
                                : thrown));
    }

    private boolean tryToDelete(Batch batch, Deletion deletion) {
        S3Request request = batch.request();

        return leased.tryNow(
                        request.who(),
                        ChangeType.DELETE,
                        request.keys().pathOf(deletion.key()),
                        who -> delete(batch, deletion, who))
                .isPresent();
    }

    /** Says whether its conditions held. */
    private boolean delete(Batch batch, Deletion deletion, Identity who) {
        FilePath path = batch.request().keys().pathOf(deletion.key());
        try {
            gateway.delete(who, path, current -> deletion.check(path, current));
            return true;
        } catch (RefusedException refusal) {
            if (!refusal.is(PRECONDITION_FAILED)) {
                throw refusal;
            }
            batch.unmet().put(deletion, refusal);
            return false;
        }
    }

    private static ProblemException ofBatch(Deletion deletion, ProblemException failure) {
        return failure.code()
                .because(
                        "Other keys of this request may have been deleted. For '%s': %s",
                        deletion.key(), failure.getMessage());
    }

    private static Deletion deletion(XmlElement object) {
        object.allowing(Set.of("Key", "ETag", "Size", "LastModifiedTime"));
        List<String> etags = object.optional("ETag")
                .map(etag -> List.of(etag.strip().replace("\"", "")))
                .orElse(null);
        return deletion(
                object.required("Key"),
                new Preconditions(etags, null, null, null),
                object.optional("Size"),
                object.optional("LastModifiedTime"));
    }

    private static Deletion deletion(
            String key, Preconditions conditions, Optional<String> size, Optional<String> modified) {
        try {
            return new Deletion(
                    key,
                    conditions,
                    size.map(text -> Message.number("The size", text)),
                    modified.map(text -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(text.strip(), Instant::from)));
        } catch (DateTimeException e) {
            throw S3Error.INVALID_ARGUMENT.because(
                    "The time in a condition has the form 'Sun, 31 Jan 2027 23:59:59 GMT'.");
        }
    }
}
