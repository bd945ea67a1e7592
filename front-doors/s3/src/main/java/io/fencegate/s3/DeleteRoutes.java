package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;

import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.Preconditions;
import io.fencegate.internal.Parallel;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.FileInfo;
import io.fencegate.web.Reply;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** DeleteObject and DeleteObjects. */
record DeleteRoutes(CredentialGateway gateway, FolderMarkers markers) {
    private static final int MAX_KEYS = 1000;
    private static final int THREADS = 8;

    /** A key, and what the request expects of its file. As in S3, a file that is gone meets every condition. */
    private record Deletion(String key, Preconditions conditions, Optional<Long> size, Optional<Instant> modified) {
        boolean isMarker() {
            return key.endsWith("/");
        }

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

    Reply one(S3Request request) {
        Message message = request.message();
        delete(
                request,
                deletion(
                        message.key(),
                        request.conditions(""),
                        message.header("x-amz-if-match-size"),
                        message.header("x-amz-if-match-last-modified-time")));
        return Reply.empty(204);
    }

    /** Tools overlook the errors of single keys in a 200. So only a failed condition is one, and all else fails the whole request. */
    Reply many(S3Request request) {
        XmlElement document = XmlElement.parse(request.checkedBytes(), "Delete").allowing(Set.of("Object", "Quiet"));
        boolean quiet = document.optional("Quiet")
                .filter(text -> text.strip().equalsIgnoreCase("true"))
                .isPresent();
        List<Deletion> deletions =
                document.all("Object").stream().map(DeleteRoutes::deletion).toList();
        if (deletions.isEmpty() || deletions.size() > MAX_KEYS) {
            throw XmlElement.malformed("it must name from 1 to " + MAX_KEYS + " objects");
        }
        gateway.requireChangeable(
                request.who(),
                ChangeType.DELETE,
                deletions.stream()
                        .filter(deletion -> !deletion.isMarker())
                        .map(file -> request.keys().pathOf(file.key()))
                        .toList());
        deletions.stream().filter(Deletion::isMarker).forEach(marker -> markers.requireOwn(request, marker.key()));

        Map<Deletion, ProblemException> unmet = deleteAll(request, deletions);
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

    /** Gives those whose conditions failed. */
    private Map<Deletion, ProblemException> deleteAll(S3Request request, List<Deletion> deletions) {
        Map<Deletion, ProblemException> unmet = new ConcurrentHashMap<>();
        Parallel.forEach(
                deletions.stream().distinct().iterator(),
                Math.min(THREADS, deletions.size()),
                CommitUnknownException.class,
                deletion -> {
                    try {
                        delete(request, deletion);
                    } catch (ProblemException failure) {
                        if (!failure.is(PRECONDITION_FAILED)) {
                            throw failure.code()
                                    .because(
                                            "Other keys of this request may have been deleted. For '%s': %s",
                                            deletion.key(), failure.getMessage());
                        }
                        unmet.put(deletion, failure);
                    }
                });
        return unmet;
    }

    private void delete(S3Request request, Deletion deletion) {
        if (deletion.isMarker()) {
            markers.delete(request, deletion.key());
        } else {
            FilePath path = request.keys().pathOf(deletion.key());
            gateway.delete(request.who(), path, current -> deletion.check(path, current));
        }
    }

    private static Deletion deletion(XmlElement object) {
        object.allowing(Set.of("Key", "ETag", "Size", "LastModifiedTime"));
        List<String> etags = object.optional("ETag")
                .map(etag -> List.of(etag.strip().replace("\"", "")))
                .orElse(null);
        return deletion(
                object.required("Key"),
                Etags.unmarked(new Preconditions(etags, null, null, null)),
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
