package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.storage.s3.S3Errors.call;
import static io.fencegate.storage.s3.S3Errors.unless;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Backoff;
import io.fencegate.internal.Parallel;
import io.fencegate.internal.Threads;
import io.fencegate.internal.http.Download;
import io.fencegate.internal.http.Upload;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.Span;
import io.fencegate.storage.Stamp;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.spi.ChecksumAlgorithm;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** {@link Bucket} on the AWS SDK. */
record SdkBucket(S3Clients clients, String name, String prefix, PartUploader parts, ObjectMetadata metadata)
        implements Bucket {
    private static final List<String> CONDITION_FAILED =
            List.of("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey");
    private static final List<String> NO_UPLOAD = List.of("NoSuchUpload", "NoSuchKey");

    private static final int SIDE_BY_SIDE = 8;

    static SdkBucket connect(S3Location location, Duration timeout) {
        return new SdkBucket(
                new S3Clients(location, timeout),
                location.bucket(),
                location.prefix(),
                new PartUploader(),
                new ObjectMetadata(new WriterCipher()));
    }

    /** The same bucket and connections, with keys that are relative to a folder. */
    SdkBucket below(String folder) {
        return new SdkBucket(clients, name, prefix + folder, parts, metadata);
    }

    @Override
    public StoreProfile profile() {
        return clients.profile();
    }

    @Override
    public void adopt(StoreProfile probed) {
        clients.adopt(probed);
    }

    @Override
    public Optional<Document> get(String key) {
        return unless(List.of("NoSuchKey"), () -> {
            var object =
                    clients.retrying().getObjectAsBytes(get -> get.bucket(name).key(prefix + key));
            requireConditions(object.response().versionId());
            return new Document(object.asUtf8String(), object.response().eTag());
        });
    }

    @Override
    public Optional<String> put(String key, String text, @Nullable String expectedEtag) {
        byte[] bytes = text.getBytes(UTF_8);
        PutObjectRequest put = PutObjectRequest.builder()
                .bucket(name)
                .key(prefix + key)
                .contentType("application/json")
                .contentMD5(Part.of(bytes).checksum())
                .ifMatch(profile().condition(expectedEtag))
                .ifNoneMatch(expectedEtag == null ? "*" : null)
                .build();
        return unless(CONDITION_FAILED, () -> clients.once().putObject(put, RequestBody.fromBytes(bytes)))
                .map(written -> {
                    requireConditions(written.versionId());
                    return written.eTag();
                });
    }

    /**
     * Versioning may be turned on after the probe. A record that was written since may have replaced any other, so neither its
     * writer nor any reader acts on it.
     */
    private void requireConditions(@Nullable String versionId) {
        if (isVersion(versionId) && !profile().has(Trait.VERSIONED_CONDITIONS)) {
            throw STORE_REFUSED.because(
                    "Versioning has been turned on, and this store may ignore conditions then. Restart the gateway, so that it finds out.");
        }
    }

    static boolean isVersion(@Nullable String versionId) {
        return versionId != null && !versionId.isEmpty() && !versionId.equals("null");
    }

    @Override
    public Head head(String key) {
        return call(() -> {
            try {
                var found =
                        clients.retrying().headObject(head -> head.bucket(name).key(prefix + key));
                SdkHttpResponse http = found.sdkHttpResponse();
                return new Head(
                        metadata.describe(http, found.contentLength(), found.lastModified(), found.metadata()),
                        storeTime(http));
            } catch (S3Exception e) {
                if (e.statusCode() != 404) {
                    throw e;
                }
                return new Head(null, storeTime(e.awsErrorDetails().sdkHttpResponse()));
            }
        });
    }

    @Override
    public List<ObjectVersion> versions(String key, @Nullable String afterId, int limit) {
        return new ObjectVersions(clients.retrying(), name, prefix + key).list(afterId, limit);
    }

    @Override
    public Optional<StoredObject> headVersion(String key, String versionId) {
        return new ObjectVersions(clients.retrying(), name, prefix + key).head(versionId, metadata);
    }

    static Instant storeTime(SdkHttpResponse response) {
        String date = response.firstMatchingHeader("Date")
                .orElseThrow(() -> UNAVAILABLE.because("The store sends no Date header, which fenced deletes need."));
        return DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from);
    }

    @Override
    public Optional<Download> open(String key, Span span) {
        return new ObjectReader(clients, name, prefix + key, metadata).open(span);
    }

    @Override
    public Map<String, String> protections(String key, StoredObject object, Instant storeTime) {
        return new ObjectProtections(clients, name, object.versionId())
                .read(prefix + key, object.protectionHeaders(), storeTime);
    }

    @Override
    public Map<String, String> encryption(StoredObject object) {
        return new ObjectProtections(clients, name, null).encryption(object.protectionHeaders());
    }

    @Override
    public Map<String, String> encryptionFor(Map<String, String> asked) {
        return new ObjectProtections(clients, name, null).encryptionFor(asked);
    }

    @Override
    public String createUpload(String key, Replacement replacement, Stamp stamp) {
        Attributes attributes = replacement.attributes();
        return call(() -> clients.retrying()
                .createMultipartUpload(create -> create.bucket(name)
                        .key(prefix + key)
                        // Not as overrides, which the SDK adds only after NonAsciiHeaders has run.
                        .contentType(attributes.header(ContentHeader.TYPE))
                        .contentEncoding(attributes.header(ContentHeader.ENCODING))
                        .cacheControl(attributes.header(ContentHeader.CACHE_CONTROL))
                        .contentDisposition(attributes.header(ContentHeader.DISPOSITION))
                        .contentLanguage(attributes.header(ContentHeader.LANGUAGE))
                        .metadata(metadata.of(attributes, stamp))
                        .overrideConfiguration(
                                request -> replacement.protections().forEach(request::putHeader)))
                .uploadId());
    }

    @Override
    public List<String> uploadParts(String key, String uploadId, Body body) {
        return parts.upload(body, partChecksum(), (number, part) -> uploadPart(key, uploadId, number, part));
    }

    private ChecksumAlgorithm partChecksum() {
        return profile().has(Trait.CRC_ON_PARTS) ? DefaultChecksumAlgorithm.CRC32C : DefaultChecksumAlgorithm.MD5;
    }

    private String uploadPart(String key, String uploadId, int number, Part part) {
        boolean crc = profile().has(Trait.CRC_ON_PARTS);
        Consumer<UploadPartRequest.Builder> upload = to -> to.bucket(name)
                .key(prefix + key)
                .uploadId(uploadId)
                .partNumber(number)
                .checksumCRC32C(crc ? part.checksum() : null)
                .contentMD5(crc ? null : part.checksum());
        return call(() -> clients.retrying().uploadPart(upload, part.requestBody()))
                .eTag();
    }

    @Override
    public Optional<List<String>> copyParts(String key, String uploadId, List<Source> sources) {
        if (sources.stream().allMatch(source -> source.size() == 0)) {
            return Optional.of(uploadParts(key, uploadId, new Body.Bytes(new byte[0])));
        }
        return parts.copy(sources, (number, source, span) -> {
            if (profile().has(Trait.DECODES_SOURCES_TWICE) && (prefix + source.key()).contains("%")) {
                return download(source, span).map(part -> {
                    try (part) {
                        return uploadPart(key, uploadId, number, part);
                    }
                });
            }
            Consumer<UploadPartCopyRequest.Builder> copy = to -> to.destinationBucket(name)
                    .destinationKey(prefix + key)
                    .uploadId(uploadId)
                    .partNumber(number)
                    .sourceBucket(name)
                    .sourceKey(prefix + source.key())
                    .sourceVersionId(source.versionId())
                    .copySourceIfMatch(source.s3Etag())
                    .copySourceRange(span.length() == source.size() ? null : range(span));
            return unless(
                    CONDITION_FAILED,
                    () -> clients.retrying()
                            .uploadPartCopy(copy)
                            .copyPartResult()
                            .eTag());
        });
    }

    /** For a source that the store would mistake for another. */
    private Optional<Part> download(Source source, Span span) {
        Consumer<GetObjectRequest.Builder> get = object -> object.bucket(name)
                .key(prefix + source.key())
                .versionId(source.versionId())
                .ifMatch(source.s3Etag())
                .range(range(span));
        return unless(
                CONDITION_FAILED,
                () -> clients.retrying()
                        .getObject(get, (found, content) -> Part.spool(content, span.length(), partChecksum())));
    }

    /** A CRC costs a small fraction of an MD5, but not every store checks it. */
    @Override
    public @Nullable String putWhole(Supplier<String> key, Body body, Map<String, String> headers) {
        boolean crc = profile().has(Trait.CRC_ON_PUTS);
        try (Part content = Part.whole(body, crc ? DefaultChecksumAlgorithm.CRC32C : DefaultChecksumAlgorithm.MD5)) {
            PutObjectRequest put = PutObjectRequest.builder()
                    .bucket(name)
                    .key(prefix + key.get())
                    .checksumCRC32C(crc ? content.checksum() : null)
                    .contentMD5(crc ? null : content.checksum())
                    .overrideConfiguration(request -> headers.forEach(request::putHeader))
                    .build();
            return call(() -> clients.retrying().putObject(put, content.requestBody()))
                    .versionId();
        }
    }

    @Override
    public void purge(String keyPrefix) {
        new Purge(clients.retrying(), name, prefix + keyPrefix).run();
    }

    @Override
    public Map<String, String> tags(String key) {
        return new ObjectProtections(clients, name, null).tags(prefix + key);
    }

    static String range(Span span) {
        return "bytes=" + span.offset() + "-" + (span.offset() + span.length() - 1);
    }

    @Override
    public Completion complete(String key, Upload upload) {
        List<CompletedPart> completed = IntStream.range(0, upload.partEtags().size())
                .mapToObj(i -> CompletedPart.builder()
                        .partNumber(i + 1)
                        .eTag(upload.partEtags().get(i))
                        .build())
                .toList();
        CompleteMultipartUploadRequest complete = CompleteMultipartUploadRequest.builder()
                .bucket(name)
                .key(prefix + key)
                .uploadId(upload.id())
                .multipartUpload(list -> list.parts(completed))
                .ifMatch(profile().condition(upload.condition()))
                .ifNoneMatch(upload.condition() == null ? "*" : null)
                .build();
        Map<String, Completion> answers = new HashMap<>(
                Map.of("NoSuchUpload", Completion.NotDone.NO_SUCH_UPLOAD, "InvalidPart", Completion.NotDone.REJECTED));
        CONDITION_FAILED.forEach(code -> answers.put(code, Completion.NotDone.REJECTED));
        try {
            return call(
                    () -> new Completion.Done(requireNonNullElse(
                            clients.once().completeMultipartUpload(complete).eTag(), "")),
                    answers);
        } catch (ProblemException failure) {
            if (!S3Errors.isAnswer(failure)) {
                throw failure;
            }
            return new Completion.Failed(failure);
        }
    }

    @Override
    public void abort(String key, String uploadId) {
        unless(
                NO_UPLOAD,
                () -> clients.retrying()
                        .abortMultipartUpload(
                                abort -> abort.bucket(name).key(prefix + key).uploadId(uploadId)));
    }

    @Override
    public boolean uploadExists(String key, String uploadId) {
        return call(
                () -> uploads(prefix + key).anyMatch(upload -> upload.uploadId().equals(uploadId)));
    }

    /** MinIO lists the uploads of one key or of the whole bucket, but not those below a prefix. */
    @Override
    public List<OpenUpload> openUploads() {
        return call(() -> uploads("")
                .filter(upload -> upload.key().startsWith(prefix))
                .map(upload -> new OpenUpload(upload.key().substring(prefix.length()), upload.uploadId()))
                .toList());
    }

    private Stream<MultipartUpload> uploads(String start) {
        return clients
                .retrying()
                .listMultipartUploadsPaginator(list -> list.bucket(name).prefix(start))
                .uploads()
                .stream();
    }

    @Override
    public Outcome sendOnce(String key, Expiring request, Instant signedAt, Duration validFor) {
        return call(() -> new PresignedRequest(clients, clients.url(name, prefix + key), metadata)
                .send(request, signedAt, validFor));
    }

    @Override
    public void requireOwner(String account) {
        call(() -> clients.retrying().headBucket(head -> head.bucket(name).expectedBucketOwner(account)));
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
                .map(object -> new ListPage.Entry(
                        object.key().substring(prefix.length()),
                        object.size(),
                        object.lastModified(),
                        ObjectMetadata.listedEtag(requireNonNullElse(object.eTag(), "")),
                        null,
                        object.storageClassAsString()))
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
        return new SdkBucket(clients, name, key, parts, metadata)
                .list("", true, Start.BEGINNING, Limits.PAGE_SIZE).keys().stream()
                        .map(Listed::key)
                        .filter(child -> !child.isEmpty())
                        .toList();
    }

    @Override
    public void together(List<Runnable> steps) {
        Parallel.forEach(steps.iterator(), Math.min(steps.size(), SIDE_BY_SIDE), RefusedException.class, Runnable::run);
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
