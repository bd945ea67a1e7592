package io.fencegate.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.client.AwsSdk;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.s3.DropAfterPreconditionFailed;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** The peers' use of the AWS SDK, set up as Fencegate sets its own client up. */
final class BareS3 {
    private static final int PART_BYTES = 8 << 20;

    private final S3Client s3;
    private final String bucket;
    private final boolean sendsMd5;
    private final Map<String, String> recordEtags = new ConcurrentHashMap<>();

    private BareS3(S3Client s3, DirectStore store, boolean sendsMd5) {
        this.s3 = s3;
        this.bucket = URI.create(store.location()).getHost();
        this.sendsMd5 = sendsMd5;
    }

    static BareS3 plain(DirectStore store) {
        return new BareS3(direct(), store, false);
    }

    static BareS3 plain(DirectStore store, URI endpoint) {
        return new BareS3(Minio.client(endpoint, DropAfterPreconditionFailed::new), store, false);
    }

    private static S3Client direct() {
        return Minio.client(Minio.endpoint(), DropAfterPreconditionFailed::new);
    }

    /** The same client as {@link #plain}, at Fencegate's endpoint. */
    static BareS3 through(DirectStore store, S3Credentials credentials) {
        return new BareS3(
                AwsSdk.configure(Minio.builder(credentials.endpoint(), DropAfterPreconditionFailed::new), credentials)
                        .build(),
                store,
                false);
    }

    /** Protects what it uploads with Content-MD5. */
    static BareS3 withMd5(DirectStore store) {
        return new BareS3(direct(), store, true);
    }

    private @Nullable String md5(byte[] bytes) {
        return sendsMd5 ? Md5Utils.md5AsBase64(bytes) : null;
    }

    ResponseBytes<GetObjectResponse> get(String path) {
        return s3.getObjectAsBytes(get -> get.bucket(bucket).key("data/" + path));
    }

    InputStream open(String path) {
        return s3.getObject(get -> get.bucket(bucket).key("data/" + path));
    }

    long count(String folder) {
        return s3.listObjectsV2Paginator(list -> list.bucket(bucket).prefix("data/" + folder)).contents().stream()
                .count();
    }

    String put(String path, byte[] bytes, @Nullable String ifMatch) {
        return s3.putObject(
                        put -> put.bucket(bucket)
                                .key("data/" + path)
                                .ifMatch(ifMatch)
                                .contentMD5(md5(bytes)),
                        RequestBody.fromBytes(bytes))
                .eTag();
    }

    /** The backoff is what keeps 256 writers from spending the store's time on lost races. */
    void updateWithIfMatch(String path, UnaryOperator<byte[]> change) {
        for (int attempt = 0; ; attempt++) {
            var current = get(path);
            try {
                put(
                        path,
                        change.apply(current.asByteArray()),
                        current.response().eTag());
                return;
            } catch (S3Exception e) {
                if (e.statusCode() != 412) {
                    throw e;
                }
                Threads.sleep(Duration.ofMillis(
                        ThreadLocalRandom.current().nextLong(Math.min(2000, 100L << Math.min(attempt, 5)))));
            }
        }
    }

    /** The seven requests of a fenced read-modify-write, with no lock, no gateway and no HTTP hop. */
    void updateWithSevenRequests(String path, UnaryOperator<byte[]> change) {
        swapRecord(path);
        var current = get(path);
        s3.headObject(head -> head.bucket(bucket).key("data/" + path));
        String upload = s3.createMultipartUpload(create -> create.bucket(bucket).key("data/" + path))
                .uploadId();
        List<CompletedPart> parts = List.of(part(path, upload, 1, change.apply(current.asByteArray())));
        swapRecord(path);
        complete(path, upload, parts, current.response().eTag());
    }

    private void swapRecord(String path) {
        recordEtags.put(
                path, put("records/" + path, Secrets.random().repeat(10).getBytes(UTF_8), recordEtags.get(path)));
    }

    /** Four parts at a time, each straight from memory. */
    void upload(String path, long bytes) {
        byte[] content = new byte[PART_BYTES];
        String upload = s3.createMultipartUpload(create -> create.bucket(bucket).key("data/" + path))
                .uploadId();
        ExecutorService senders = Executors.newFixedThreadPool(4);
        List<CompletableFuture<CompletedPart>> parts = IntStream.rangeClosed(1, (int) (bytes / PART_BYTES))
                .mapToObj(number -> CompletableFuture.supplyAsync(() -> part(path, upload, number, content), senders))
                .toList();
        complete(path, upload, parts.stream().map(CompletableFuture::join).toList(), null);
        senders.shutdown();
    }

    private CompletedPart part(String path, String upload, int number, byte[] bytes) {
        RequestBody body = RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(bytes), bytes.length, "application/octet-stream");
        String etag = s3.uploadPart(
                        part -> part.bucket(bucket)
                                .key("data/" + path)
                                .uploadId(upload)
                                .partNumber(number)
                                .contentMD5(md5(bytes)),
                        body)
                .eTag();
        return CompletedPart.builder().partNumber(number).eTag(etag).build();
    }

    private void complete(String path, String upload, List<CompletedPart> parts, @Nullable String ifMatch) {
        s3.completeMultipartUpload(complete -> complete.bucket(bucket)
                .key("data/" + path)
                .uploadId(upload)
                .ifMatch(ifMatch)
                .multipartUpload(list -> list.parts(parts)));
    }
}
