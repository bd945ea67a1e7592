package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.storage.s3.S3Errors.call;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.common.Backoff;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.Span;
import io.fencegate.storage.Stamp;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** {@link Bucket} on the AWS SDK. */
final class SdkBucket implements Bucket {
    private final S3Clients clients;
    private final String name;
    private final String prefix;
    private final PartUploader parts;

    private SdkBucket(S3Clients clients, String name, String prefix, PartUploader parts) {
        this.clients = clients;
        this.name = name;
        this.prefix = prefix;
        this.parts = parts;
    }

    static SdkBucket connect(S3Location location, Duration timeout) {
        return new SdkBucket(
                new S3Clients(location, timeout), location.bucket(), location.prefix(), new PartUploader());
    }

    @Override
    public Optional<Document> get(String key) {
        return call(
                () -> {
                    var object = clients.retrying()
                            .getObjectAsBytes(get -> get.bucket(name).key(prefix + key));
                    return Optional.of(new Document(
                            object.asUtf8String(), object.response().eTag()));
                },
                Map.of("NoSuchKey", Optional.empty()));
    }

    @Override
    public Optional<String> put(String key, String text, @Nullable String expectedEtag) {
        byte[] bytes = text.getBytes(UTF_8);
        return call(
                () -> Optional.of(clients.once()
                        .putObject(
                                put -> put.bucket(name)
                                        .key(prefix + key)
                                        .contentType("application/json")
                                        .contentMD5(Part.of(bytes).md5())
                                        .ifMatch(expectedEtag)
                                        .ifNoneMatch(expectedEtag == null ? "*" : null),
                                RequestBody.fromBytes(bytes))
                        .eTag()),
                Map.of(
                        "PreconditionFailed",
                        Optional.empty(),
                        "ConditionalRequestConflict",
                        Optional.empty(),
                        "NoSuchKey",
                        Optional.empty()));
    }

    @Override
    public Head head(String key) {
        return call(() -> {
            try {
                var found =
                        clients.retrying().headObject(head -> head.bucket(name).key(prefix + key));
                var headers = contentHeaders(found.sdkHttpResponse());
                return new Head(
                        ObjectMetadata.describe(
                                found.eTag(),
                                found.contentLength(),
                                found.lastModified(),
                                headers,
                                found.metadata(),
                                ObjectProtections.shownBy(found.sdkHttpResponse())),
                        storeTime(found.sdkHttpResponse()));
            } catch (S3Exception e) {
                if (e.statusCode() != 404) {
                    throw e;
                }
                return new Head(null, storeTime(e.awsErrorDetails().sdkHttpResponse()));
            }
        });
    }

    private static Map<ContentHeader, String> contentHeaders(SdkHttpResponse response) {
        Map<ContentHeader, String> headers = new EnumMap<>(ContentHeader.class);
        for (ContentHeader header : ContentHeader.values()) {
            response.firstMatchingHeader(header.headerName())
                    .filter(value -> !value.isEmpty())
                    .ifPresent(value -> headers.put(header, value));
        }
        return headers;
    }

    private static Instant storeTime(SdkHttpResponse response) {
        String date = response.firstMatchingHeader("Date")
                .orElseThrow(() -> UNAVAILABLE.because("The store sends no Date header, which fenced deletes need."));
        return DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from);
    }

    @Override
    public Optional<Download> open(String key, Span span) {
        String range =
                span.equals(Span.ALL) ? null : "bytes=" + span.offset() + "-" + (span.offset() + span.length() - 1);
        return call(
                () -> Optional.of(download(clients.retrying()
                        .getObject(get -> get.bucket(name).key(prefix + key).range(range)))),
                Map.of("NoSuchKey", Optional.empty(), "InvalidRange", Optional.empty()));
    }

    private static Download download(ResponseInputStream<GetObjectResponse> stream) {
        GetObjectResponse found = stream.response();
        String range = found.contentRange();
        long size = range == null ? found.contentLength() : Long.parseLong(range.substring(range.indexOf('/') + 1));
        var headers = contentHeaders(found.sdkHttpResponse());
        try {
            StoredObject object = ObjectMetadata.describe(
                    found.eTag(),
                    size,
                    found.lastModified(),
                    headers,
                    found.metadata(),
                    ObjectProtections.shownBy(found.sdkHttpResponse()));
            return new Download(object, new AbortingStream(stream, found.contentLength()));
        } catch (RuntimeException e) {
            stream.abort();
            throw e;
        }
    }

    @Override
    public Map<String, String> protections(String key, StoredObject object, Instant storeTime) {
        return new ObjectProtections(clients, name).read(prefix + key, object.protectionHeaders(), storeTime);
    }

    @Override
    public String createUpload(String key, Replacement replacement, Stamp stamp) {
        Attributes attributes = replacement.attributes();
        return call(() -> clients.retrying()
                .createMultipartUpload(create -> create.bucket(name)
                        .key(prefix + key)
                        // Not as overrides, which the SDK adds only after HeadersInQuery has run.
                        .contentType(attributes.header(ContentHeader.TYPE))
                        .contentEncoding(attributes.header(ContentHeader.ENCODING))
                        .cacheControl(attributes.header(ContentHeader.CACHE_CONTROL))
                        .contentDisposition(attributes.header(ContentHeader.DISPOSITION))
                        .contentLanguage(attributes.header(ContentHeader.LANGUAGE))
                        .metadata(ObjectMetadata.of(attributes, stamp))
                        .overrideConfiguration(
                                request -> replacement.protections().forEach(request::putHeader)))
                .uploadId());
    }

    @Override
    public List<String> uploadParts(String key, String uploadId, Body body) {
        return parts.upload(
                body,
                (number, part) -> call(() -> clients.retrying()
                        .uploadPart(
                                upload -> upload.bucket(name)
                                        .key(prefix + key)
                                        .uploadId(uploadId)
                                        .partNumber(number)
                                        .contentMD5(part.md5()),
                                RequestBody.fromContentProvider(part::open, part.size(), ContentHeader.DEFAULT_TYPE))
                        .eTag()));
    }

    @Override
    public Completion complete(String key, Upload upload) {
        List<CompletedPart> completed = IntStream.range(0, upload.partEtags().size())
                .mapToObj(i -> CompletedPart.builder()
                        .partNumber(i + 1)
                        .eTag(upload.partEtags().get(i))
                        .build())
                .toList();
        try {
            return call(
                    () -> new Completion.Done(clients.once()
                            .completeMultipartUpload(complete -> complete.bucket(name)
                                    .key(prefix + key)
                                    .uploadId(upload.id())
                                    .multipartUpload(list -> list.parts(completed))
                                    .ifMatch(upload.condition())
                                    .ifNoneMatch(upload.condition() == null ? "*" : null))
                            .eTag()),
                    Map.of(
                            "NoSuchUpload",
                            Completion.NotDone.NO_SUCH_UPLOAD,
                            "PreconditionFailed",
                            Completion.NotDone.REJECTED,
                            "ConditionalRequestConflict",
                            Completion.NotDone.REJECTED,
                            "NoSuchKey",
                            Completion.NotDone.REJECTED));
        } catch (ProblemException failure) {
            if (!S3Errors.isAnswer(failure)) {
                throw failure;
            }
            return new Completion.Failed(failure);
        }
    }

    @Override
    public void abort(String key, String uploadId) {
        ifUploadExists(() -> clients.retrying()
                .abortMultipartUpload(
                        abort -> abort.bucket(name).key(prefix + key).uploadId(uploadId)));
    }

    @Override
    public boolean uploadExists(String key, String uploadId) {
        return ifUploadExists(() -> clients.retrying()
                .listParts(list ->
                        list.bucket(name).key(prefix + key).uploadId(uploadId).maxParts(1)));
    }

    private static boolean ifUploadExists(Runnable request) {
        return call(
                () -> {
                    request.run();
                    return true;
                },
                Map.of("NoSuchUpload", false));
    }

    @Override
    public Deletion deleteOnce(String key, String etag, Instant signedAt, Duration validFor) {
        return call(() -> ExpiringDelete.send(clients, name, prefix + key, etag, signedAt, validFor));
    }

    @Override
    public Page list(String keyPrefix, boolean delimited, Start start, int limit) {
        ListObjectsV2Response page = call(() -> clients.retrying()
                .listObjectsV2(list -> list.bucket(name)
                        .prefix(prefix + keyPrefix)
                        .delimiter(delimited ? "/" : null)
                        .startAfter(start.afterKey() == null ? null : prefix + start.afterKey())
                        .continuationToken(start.token())
                        .maxKeys(limit)
                        .encodingType(EncodingType.URL)));
        // The token came from a client, so the prefix is not left to the store alone.
        Stream<Listed> objects = page.contents().stream()
                .filter(object -> object.key().startsWith(prefix + keyPrefix))
                .map(object -> new FileListing.Entry(
                        object.key().substring(prefix.length()), object.size(), object.lastModified()))
                .map(file -> new Listed(file.path(), file));
        Stream<Listed> folders = page.commonPrefixes().stream()
                .filter(folder -> folder.prefix().startsWith(prefix + keyPrefix))
                .map(folder -> new Listed(folder.prefix().substring(prefix.length()), null));
        return new Page(
                Stream.concat(objects, folders)
                        .sorted(Comparator.comparing(Listed::key, Text.BYTE_ORDER))
                        .toList(),
                page.nextContinuationToken());
    }

    @Override
    public List<String> children(String folder) {
        String key = prefix + folder;
        while (key.contains("/../")) {
            key = key.replaceFirst("[^/]+/\\.\\./", "");
        }
        return new SdkBucket(clients, name, key, parts)
                .list("", true, Start.BEGINNING, Limits.PAGE_SIZE).keys().stream()
                        .map(Listed::key)
                        .filter(child -> !child.isEmpty())
                        .toList();
    }

    @Override
    public void pause(Duration duration) {
        Threads.sleep(duration);
    }

    @Override
    public void backOff(int failures) {
        LockSupport.parkNanos(Backoff.after(failures).toNanos());
    }

    @Override
    public void close() {
        parts.close();
        clients.close();
    }
}
