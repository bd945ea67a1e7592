package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.fencegate.common.Identity;
import io.fencegate.gateway.ByteRange;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.KeyChanges;
import io.fencegate.gateway.Preconditions;
import io.fencegate.gateway.Read;
import io.fencegate.gateway.multipart.MultipartUpload;
import io.fencegate.gateway.multipart.MultipartUploads;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.internal.Text;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Written;
import io.fencegate.web.Reply;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The changes of multipart uploads. */
record MultipartRoutes(CredentialGateway gateway, KeyChanges leased, MultipartUploads uploads) {
    private static final long MAX_PART_BYTES = 5L << 30;
    private static final Pattern SOURCE_RANGE = Pattern.compile("bytes=([0-9]{1,18})-([0-9]{1,18})");

    Reply create(S3Request request) {
        Message message = request.message();
        Optional<UploadChecksum> checksum = message.header("x-amz-checksum-algorithm")
                .map(name -> UploadChecksum.of(ChecksumAlgorithm.named(name), message.header("x-amz-checksum-type")));
        AttributeChanges changes = new SentAttributes(message).replacing();
        String id = uploads.begin(
                request.who(),
                request.path(),
                changes,
                checksum.map(UploadChecksum::stored).orElse(""));
        Reply reply = new XmlWriter("InitiateMultipartUploadResult")
                .add("Bucket", message.bucket())
                .add("Key", message.key())
                .add("UploadId", id)
                .reply(200);
        checksum.ifPresent(kind -> reply.header(
                        "x-amz-checksum-algorithm", kind.algorithm().name())
                .header("x-amz-checksum-type", kind.type()));
        return reply;
    }

    Reply uploadPart(S3Request request) {
        int number = partNumber(request);
        Payload payload = request.payload(MAX_PART_BYTES);
        Reply reply = Reply.empty(200).header("ETag", store(request, find(request), number, null, payload));
        payload.checksum()
                .ifPresent(checksum -> reply.header(checksum.algorithm().header(), checksum.base64()));
        return reply;
    }

    Reply copyPart(S3Request request) {
        int number = partNumber(request);
        FilePath source = request.source();
        ByteRange range = request.message()
                .header("x-amz-copy-source-range")
                .map(MultipartRoutes::sourceRange)
                .orElse(null);
        ChangeCondition expected = request.expectedOfSource(source);
        MultipartUpload upload = find(request);
        Read read = gateway.read(
                request.who(),
                new Read.Request(
                        source,
                        true,
                        Preconditions.NONE,
                        range,
                        0,
                        !request.md5sInConditions().isEmpty()));
        try (OpenFile file =
                new OpenFile(read.info(), requireNonNullElse(read.content(), InputStream.nullInputStream()))) {
            expected.check(file.info());
            if (range != null && range.last() >= file.info().size()) {
                throw S3Error.INVALID_RANGE.because(
                        "'%s' has %d bytes, and the range reaches past them.",
                        source, file.info().size());
            }
            request.keepClientWaiting();
            Payload payload = new Payload(file.content(), read.span().length(), MAX_PART_BYTES);
            XmlWriter xml = new XmlWriter("CopyPartResult")
                    .add(
                            "ETag",
                            store(request, upload, number, new MultipartUploads.Source(source, file.info()), payload))
                    .add("LastModified", Instant.now());
            payload.checksum()
                    .ifPresent(checksum -> xml.add(checksum.algorithm().element(), checksum.base64()));
            return xml.reply(200);
        } catch (UncheckedIOException e) {
            throw UNAVAILABLE
                    .because("Could not read '%s': %s", source, Text.rootMessage(e))
                    .causedBy(e);
        }
    }

    private static ByteRange sourceRange(String header) {
        Matcher parts = SOURCE_RANGE.matcher(header);
        if (!parts.matches() || Long.parseLong(parts.group(1)) > Long.parseLong(parts.group(2))) {
            throw S3Error.INVALID_ARGUMENT.because("x-amz-copy-source-range has the form bytes=FIRST-LAST.");
        }
        return new ByteRange(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), null);
    }

    /** Gives the part's ETag. */
    private String store(
            S3Request request,
            MultipartUpload upload,
            int number,
            MultipartUploads.@Nullable Source source,
            Payload payload) {
        payload.withChecksum(request.message(), UploadChecksum.of(upload).map(UploadChecksum::algorithm));
        uploads.addPart(request.who(), upload, number, source, new DigestedBody(payload.body(), payload::digests));
        return XmlWriter.quoted(payload.md5());
    }

    static int partNumber(S3Request request) {
        int number = request.message().count("partNumber", 0);
        if (number < 1 || number > CompletionRequest.MAX_PARTS) {
            throw S3Error.INVALID_ARGUMENT.because("partNumber must be from 1 to %d.", CompletionRequest.MAX_PARTS);
        }
        return number;
    }

    CompletableFuture<Reply> complete(S3Request request) {
        Message message = request.message();
        FilePath path = request.path();
        // Here the checksum headers speak of the file, and not of this body.
        var completion = new CompletionRequest(message, request.bytes(request.payload(XmlElement.MAX_BYTES)));
        ChangeCondition expected = request.expected(path);
        request.keepClientWaiting();
        Function<Identity, Written> complete = who -> ofUpload(
                () -> uploads.complete(who, path, id(request), completion.identity(), completion::choose, expected));
        return leased.run(request.who(), ChangeType.WRITE, path, request, complete, written -> {
            XmlWriter xml = new XmlWriter("CompleteMultipartUploadResult")
                    .add("Location", Urls.encode(message.path()))
                    .add("Bucket", message.bucket())
                    .add("Key", message.key());
            return completedFuture(WriteRoutes.result(xml, written));
        });
    }

    Reply abort(S3Request request) {
        uploads.abort(request.who(), find(request));
        return Reply.empty(204);
    }

    MultipartUpload find(S3Request request) {
        return ofUpload(() -> uploads.find(request.who(), request.path(), id(request)));
    }

    private static String id(S3Request request) {
        return request.message().parameter("uploadId").orElseThrow();
    }

    /** What the gateway does not find here is the upload. */
    private static <T> T ofUpload(Supplier<T> call) {
        try {
            return call.get();
        } catch (RefusedException refusal) {
            throw refusal.is(NOT_FOUND) && refusal.getCause() == null
                    ? S3Error.NO_SUCH_UPLOAD.because("%s", refusal.getMessage())
                    : refusal;
        }
    }
}
