package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static java.util.Objects.requireNonNull;

import io.fencegate.common.Identity;
import io.fencegate.common.MemoryBudget;
import io.fencegate.gateway.KeyChanges;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Digests;
import io.fencegate.web.Admission;
import io.fencegate.web.ConditionHeaders;
import io.fencegate.web.Exchange;
import io.fencegate.web.Reply;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A request whose signature is right, and the parts of it that several operations read. */
record S3Request(
        Exchange exchange,
        Message message,
        Identity who,
        SignatureV4 signer,
        Authorization authorization,
        Keys keys,
        Admission.Lane lane)
        implements KeyChanges.Sender<Reply> {
    private static final Duration MEMORY_WAIT = Duration.ofSeconds(5);

    /** A document's bytes, its text and its elements. */
    private static final int HEAP_PER_XML_BYTE = 10;

    FilePath path() {
        FilePath path = keys.pathOf(message.key());
        exchange.audit().concerns(path);
        return path;
    }

    Payload payload(long limit) {
        return Payload.of(message, signer, exchange.body(), limit);
    }

    /** All of a body that is at most a document's size. */
    byte[] bytes(Payload payload) {
        long length = exchange.body().length();
        exchange.memory()
                .use(
                        HEAP_PER_XML_BYTE
                                * (length < 0 ? XmlElement.MAX_BYTES : Math.min(length, XmlElement.MAX_BYTES)),
                        MEMORY_WAIT);
        return payload.body().readUpTo(XmlElement.MAX_BYTES + 1);
    }

    /** All of a small body that has a checksum of its own, if it has any. */
    byte[] checkedBytes() {
        return bytes(payload(XmlElement.MAX_BYTES).withChecksum(message, Optional.empty()));
    }

    /** Those in the headers whose names start so. One that a signer has moved into the URL is refused. */
    Preconditions conditions(String prefix) {
        for (String name : message.headers().keySet()) {
            if (name.startsWith(prefix + "if-") && exchange.header(name) == null) {
                throw S3Error.NOT_IMPLEMENTED.because("Send %s as a header, not in the URL.", name);
            }
        }
        return new ConditionHeaders(exchange).conditions(prefix);
    }

    /** The MD5s that its conditions may mean. A PUT is answered with one, where a listing may show another ETag. */
    Set<String> md5sInConditions() {
        return message.headers().entrySet().stream()
                .filter(header -> header.getKey().matches("(x-amz-copy-source-)?if-.*"))
                .flatMap(header -> Stream.of(header.getValue().split("[\", ]", -1)))
                .filter(Digests::isLikeMd5)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Whether its key is only the name or the marker of a folder above all that its API key may see. */
    boolean isAboveOwn() {
        return keys.leadsToOwn(message.key(), who.caller());
    }

    /** What a write expects of the file that it replaces. As in S3, If-Match on no file is {@code NoSuchKey}. */
    ChangeCondition expected(FilePath path) {
        Preconditions conditions = conditions("");
        return current -> {
            if (current == null && conditions.ifMatch() != null) {
                throw S3Error.NO_SUCH_KEY.because(
                        "There is no file '%s' for If-Match to match. Nothing was written.", path);
            }
            conditions.checkChange(path, current);
        };
    }

    String sourceKey() {
        return keys.sourceOf(message.header("x-amz-copy-source").orElseThrow());
    }

    FilePath source() {
        return keys.pathOf(sourceKey());
    }

    /** What a copy expects of its source. */
    ChangeCondition expectedOfSource(FilePath source) {
        Preconditions conditions = conditions("x-amz-copy-source-");
        return current -> {
            if (conditions.notModified(source, requireNonNull(current))) {
                throw PRECONDITION_FAILED.because(
                        "'%s' is a version that the request does not want copied. Nothing was written.", source);
            }
        };
    }

    /** For work that lasts as long as a file is large. The answer must be XML, with no headers of its own. */
    void keepClientWaiting() {
        exchange.ifSlow().accept(XmlWriter.beginning());
    }

    @Override
    public boolean hasGone() {
        return exchange.admission().clientHasGone();
    }

    @Override
    public MemoryBudget.Reservation memory() {
        return exchange.memory();
    }

    @Override
    public CompletableFuture<Reply> inTurn(Supplier<CompletableFuture<Reply>> work) {
        return exchange.admission().inTurn(who.caller(), lane, work);
    }
}
