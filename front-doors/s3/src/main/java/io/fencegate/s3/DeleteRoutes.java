package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;

import io.fencegate.common.Caller;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.Preconditions;
import io.fencegate.internal.Parallel;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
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
record DeleteRoutes(CredentialGateway gateway) {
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
        Deletion deletion = deletion(
                message.key(),
                request.conditions(""),
                message.header("x-amz-if-match-size"),
                message.header("x-amz-if-match-last-modified-time"));
        if (deletion.isMarker()) {
            requireMarkable(gateway, request, deletion.key());
        } else {
            delete(request, deletion);
        }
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
        List<Deletion> files = deletions.stream()
                .filter(deletion -> !deletion.isMarker())
                .distinct()
                .toList();
        gateway.requireChangeable(
                request.who(),
                files.stream().map(file -> request.keys().pathOf(file.key())).toList());
        deletions.stream()
                .filter(Deletion::isMarker)
                .forEach(marker -> requireMarkable(gateway, request, marker.key()));

        Map<Deletion, ProblemException> unmet = new ConcurrentHashMap<>();
        Parallel.forEach(files.iterator(), Math.min(THREADS, deletions.size()), CommitUnknownException.class, file -> {
            try {
                delete(request, file);
            } catch (RefusedException refusal) {
                if (!refusal.is(PRECONDITION_FAILED)) {
                    throw refusal;
                }
                unmet.put(file, refusal);
            }
        });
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

    private void delete(S3Request request, Deletion deletion) {
        FilePath path = request.keys().pathOf(deletion.key());
        gateway.delete(request.who(), path, current -> deletion.check(path, current));
    }

    static void requireMarkable(CredentialGateway gateway, S3Request request, String key) {
        request.who().caller().require(Caller.Role.WRITE);
        request.keys()
                .folderOf(key)
                .ifPresentOrElse(
                        folder -> gateway.requireMarkable(request.who(), folder),
                        () -> gateway.requireLive(request.who()));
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
