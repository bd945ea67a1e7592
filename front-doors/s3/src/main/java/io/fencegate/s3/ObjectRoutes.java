package io.fencegate.s3;

import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.Preconditions;
import io.fencegate.gateway.Read;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.CopySource;
import io.fencegate.web.Downloads;
import io.fencegate.web.Reply;
import io.fencegate.web.StorableHeaders;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Reads, writes and copies of one object. */
record ObjectRoutes(CredentialGateway gateway, FolderMarkers markers) {
    private static final String OVERRIDE = "response-";

    Reply read(S3Request request, boolean withContent) {
        Message message = request.message();
        if (message.key().endsWith("/")) {
            return markers.read(request);
        }
        if (request.keys().leadsToOwn(message.key(), request.who().caller())) {
            gateway.requireLive(request.who());
            throw Keys.noFile(message.key());
        }
        if (message.count("partNumber", 1) != 1) {
            throw S3Error.INVALID_PART.because("A file is served as one part. Ask for a range.");
        }
        Map<String, String> overrides = new HashMap<>();
        message.query().forEach((name, value) -> {
            if (name.startsWith(OVERRIDE)) {
                overrides.put(name.substring(OVERRIDE.length()), StorableHeaders.value(name, value));
            }
        });

        Read read = gateway.read(
                request.who(), new Read.Request(request.path(), withContent, request.conditions(""), request.range()));
        Reply reply = Downloads.of(read, request.exchange(), SentAttributes.METADATA)
                .header("ETag", Etags.shown(read.info().listedEtag()));
        overrides.forEach(reply::header);
        if (!request.presigned()) {
            // Tools would store the server's default with their copies. No cache has the signature of the next request.
            request.exchange().responseHeaders().remove("Cache-Control");
            reply.header("Vary", "Authorization");
        }
        return reply;
    }

    Reply tags(S3Request request) {
        XmlWriter xml = new XmlWriter("Tagging").start("TagSet");
        gateway.tags(request.who(), request.path())
                .forEach((name, value) ->
                        xml.start("Tag").add("Key", name).add("Value", value).end());
        return xml.reply(200);
    }

    Reply put(S3Request request) {
        Message message = request.message();
        AttributeChanges changes = new SentAttributes(message).replacing();
        Payload payload = request.payload(Long.MAX_VALUE).withChecksum(message, Optional.empty());
        String etag =
                message.key().endsWith("/") ? markers.put(request, payload.body()) : write(request, payload, changes);
        Reply reply = Reply.empty(200).header("ETag", etag);
        payload.checksum()
                .ifPresent(checksum -> reply.header(checksum.algorithm().header(), checksum.base64()));
        return reply;
    }

    private String write(S3Request request, Payload payload, AttributeChanges changes) {
        FilePath path = request.path();
        // AWS's SDKs send this again with a retry, which would otherwise fail its condition on the first attempt's
        // file.
        String attempt = request.conditions("").equals(Preconditions.NONE)
                ? null
                : request.exchange().header("amz-sdk-invocation-id");
        return Etags.shown(gateway.put(request.who(), path, payload.body(), changes, request.expected(path), attempt)
                .listedEtag());
    }

    Reply copy(S3Request request) {
        String sourceKey = request.sourceKey();
        String etag = sourceKey.endsWith("/") && request.message().key().endsWith("/")
                ? markers.copy(request, sourceKey)
                : copyFile(request);
        return new XmlWriter("CopyObjectResult")
                .add("LastModified", Instant.now())
                .add("ETag", etag)
                .reply(200);
    }

    private String copyFile(S3Request request) {
        FilePath path = request.path();
        FilePath from = request.source();
        var source = new CopySource(
                from, null, request.expectedOfSource(from), new SentAttributes(request.message()).ofCopy());
        request.keepClientWaiting();
        return Etags.shown(gateway.copy(request.who(), source, path, request.expected(path))
                .listedEtag());
    }
}
