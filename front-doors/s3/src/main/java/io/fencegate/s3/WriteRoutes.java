package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.fencegate.common.Caller;
import io.fencegate.common.Identity;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.KeyChanges;
import io.fencegate.gateway.Preconditions;
import io.fencegate.gateway.Read;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.Digests;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.Written;
import io.fencegate.web.Reply;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** PutObject and CopyObject. */
record WriteRoutes(CredentialGateway gateway, KeyChanges leased) {
    CompletableFuture<Reply> put(S3Request request) {
        Message message = request.message();
        AttributeChanges changes = new SentAttributes(message).replacing();
        Payload payload = request.payload(Long.MAX_VALUE).withChecksum(message, Optional.empty());
        Body bytes = payload.body();
        if (message.key().endsWith("/") && request.isAboveOwn() && bytes.length() == 0) {
            // Tools mark the folders above their own. This caller can put nothing else there, and sees no marker there.
            request.who().caller().require(Caller.Role.WRITE);
            gateway.requireLive(request.who());
            return completedFuture(answer(payload));
        }
        FilePath path = request.path();
        ChangeCondition expected = request.expected(path);
        boolean plain = request.conditions("").equals(Preconditions.NONE);
        // AWS's SDKs send this again with a retry, which would otherwise fail its condition on its own first file.
        String attempt = plain ? null : request.exchange().header("amz-sdk-invocation-id");
        BiFunction<Identity, Body, Written> write = (who, body) -> {
            var content = new DigestedBody(body, payload::digests);
            return plain && path.isMarker()
                    ? gateway.mark(who, path, content, changes)
                    : gateway.put(who, path, content, changes, expected, attempt);
        };

        return leased.write(
                request.who(),
                path,
                request,
                bytes,
                write,
                written -> completedFuture(withEncryption(answer(payload), written)));
    }

    /** Many clients check this ETag against the MD5 of what they sent, whatever its form. */
    private static Reply answer(Payload payload) {
        Reply reply = Reply.empty(200).header("ETag", XmlWriter.quoted(payload.md5()));
        return payload.checksum().map(checksum -> checksum.addTo(reply)).orElse(reply);
    }

    /** Completes the answer to a copy or a completion. */
    static Reply result(XmlWriter xml, Written written) {
        xml.add("ETag", XmlWriter.quoted(written.listedEtag()));
        ContentChecksum.of(written.digests()).ifPresent(checksum -> checksum.addTo(xml));
        return withEncryption(xml.reply(200), written);
    }

    private static Reply withEncryption(Reply reply, Written written) {
        written.s3Headers()
                .forEach((name, value) -> reply.header(name, name.startsWith(S3Headers.ENCRYPTION) ? value : null));
        return reply;
    }

    CompletableFuture<Reply> copy(S3Request request) {
        FilePath path = request.path();
        ChangeCondition expected = request.expected(path);
        FilePath from = request.source();
        var asItIs = new CopySource(
                from, null, request.expectedOfSource(from), new SentAttributes(request.message()).ofCopy(), null);
        Optional<ChecksumAlgorithm> algorithm =
                request.message().header("x-amz-checksum-algorithm").map(ChecksumAlgorithm::named);
        request.keepClientWaiting();
        Function<Identity, Reply> copy = who -> {
            CopySource source = algorithm
                    .map(wanted -> withChecksum(request, asItIs, wanted))
                    .orElse(asItIs);
            return result(
                    new XmlWriter("CopyObjectResult").add("LastModified", Instant.now()),
                    gateway.copy(who, source, path, expected));
        };
        return leased.run(request.who(), ChangeType.COPY, path, request, copy, CompletableFuture::completedFuture);
    }

    /** The source's present version, with a checksum of that algorithm. Its bytes are read for that, unless it has one. */
    private CopySource withChecksum(S3Request request, CopySource source, ChecksumAlgorithm algorithm) {
        Read read =
                gateway.read(request.who(), new Read.Request(source.path(), true, Preconditions.NONE, null, 0, true));
        FileInfo version = read.info();
        Digests digests = version.digests().ofCopy();
        try (OpenFile file = new OpenFile(version, requireNonNull(read.content()))) {
            if (ContentChecksum.of(digests)
                    .filter(kept -> kept.algorithm() == algorithm)
                    .isEmpty()) {
                Payload bytes = new Payload(file.content(), version.size(), Long.MAX_VALUE)
                        .withChecksum(request.message(), Optional.of(algorithm));
                bytes.transferTo(OutputStream.nullOutputStream());
                digests = bytes.digests();
            }
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("Could not read '%s': %s", source.path(), Text.rootMessage(e))
                    .causedBy(e);
        }
        return source.pinnedTo(version, digests);
    }
}
