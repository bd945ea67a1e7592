package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.fencegate.common.Identity;
import io.fencegate.common.S3Keys;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.KeyChanges;
import io.fencegate.gateway.multipart.MultipartUploads;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.BucketPrefix;
import io.fencegate.web.Admission;
import io.fencegate.web.Exchange;
import io.fencegate.web.FrontDoor;
import io.fencegate.web.Reply;
import io.fencegate.web.Route;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Request;

/** The front door for S3 clients. It shares its port with the others, and knows its requests by their signatures. */
public final class S3Door implements FrontDoor {
    private final S3Keys credentials;
    private final Keys keys;
    private final Predicate<Request> servedElsewhere;
    private final BucketRoutes buckets;
    private final ListRoutes listings;
    private final CredentialGateway gateway;
    private final ReadRoutes reads;
    private final WriteRoutes writes;
    private final TagRoutes tags;
    private final DeleteRoutes deletes;
    private final MultipartRoutes multipart;
    private final UploadListRoutes uploadLists;

    /**
     * Serves the gateway's files as one bucket.
     *
     * @param servedElsewhere whether an unsigned request is for a page of another door, although it starts with the bucket's name
     */
    public S3Door(
            S3Keys credentials,
            BucketPrefix place,
            CredentialGateway gateway,
            KeyChanges changes,
            MultipartUploads uploads,
            Predicate<Request> servedElsewhere) {
        this.credentials = credentials;
        this.keys = new Keys(place);
        this.servedElsewhere = servedElsewhere;
        buckets = new BucketRoutes(gateway);
        listings = new ListRoutes(gateway);
        this.gateway = gateway;
        reads = new ReadRoutes(gateway);
        writes = new WriteRoutes(gateway, changes);
        tags = new TagRoutes(gateway, changes);
        deletes = new DeleteRoutes(gateway, changes);
        multipart = new MultipartRoutes(gateway, changes, uploads);
        uploadLists = new UploadListRoutes(uploads, multipart, listings);
    }

    /** An unsigned request for the bucket is claimed too, so that it is refused in S3's words. */
    @Override
    public boolean claims(Request request) {
        return Authorization.isPresent(request)
                || ((request.getHttpURI().getPath() + "/")
                                .startsWith("/" + keys.place().bucket() + "/")
                        && !servedElsewhere.test(request));
    }

    @Override
    public Route route(Request request) {
        try {
            Message signed = Message.of(request);
            Message message = new Addressing(keys.place().bucket())
                    .inPathStyle(signed)
                    .withHeadersFromQuery(Authorization.PARAMETERS);
            Optional<Operation> operation = Operation.of(message);
            return new Route(
                    "S3 " + operation.map(Operation::title).orElse("none"),
                    operation.map(Operation::kind).orElse(Route.Kind.ORDINARY),
                    exchange -> {
                        Admission.Lane lane = operation.map(Operation::lane).orElse(Admission.Lane.FILES);
                        return serve(authenticate(exchange, signed, message, lane), operation);
                    });
        } catch (ProblemException badUrl) {
            return new Route("S3 none", Route.Kind.ORDINARY, exchange -> CompletableFuture.failedFuture(badUrl));
        }
    }

    private S3Request authenticate(Exchange exchange, Message signed, Message message, Admission.Lane lane) {
        Authorization authorization = Authorization.of(signed, Instant.now());
        S3Keys.Credentials claimed = credentials.identify(authorization.accessKeyId());
        Identity who = claimed.identity();
        SignatureV4 signer = SignatureV4.verify(signed, authorization, claimed.secret());
        return new S3Request(
                exchange,
                message,
                new Identity(who.accessKeyId(), who.caller().in(exchange.audit()), who.lease()),
                signer,
                authorization,
                keys,
                lane);
    }

    private CompletableFuture<Reply> serve(S3Request request, Optional<Operation> wanted) {
        Message message = request.message();
        if (!message.path().equals("/")) {
            keys.requireOwn(message.bucket());
        }
        Operation operation = wanted.orElseThrow(() -> S3Error.NOT_IMPLEMENTED.because(
                "Fencegate does not support this kind of %s. Nothing was changed.", message.method()));
        operation.requireUnderstood(message);
        if (message.header(Headers.FENCING_TOKEN.toLowerCase(Locale.ROOT)).isPresent()) {
            throw S3Error.INVALID_REQUEST.because(
                    "An S3 request is fenced by the credentials of its lease, not by a %s.", Headers.FENCING_TOKEN);
        }
        return request.inTurn(() -> run(operation, request)).exceptionallyCompose(thrown -> {
            // S3 lets the later of two plain writes win, so clients retry a conflict only if it looks like an outage.
            boolean retried = Threads.unwrapped(thrown) instanceof RefusedException refusal
                    && refusal.is(WRITE_CONFLICT)
                    && !message.isConditional();
            return CompletableFuture.failedFuture(
                    retried
                            ? UNAVAILABLE.because(
                                    "%s", Threads.unwrapped(thrown).getMessage())
                            : thrown);
        });
    }

    /** Those that change a file may have to wait for its lease. */
    private CompletableFuture<Reply> run(Operation operation, S3Request request) {
        Stream.of("x-amz-expected-bucket-owner", "x-amz-source-expected-bucket-owner")
                .flatMap(name -> request.message().header(name).stream())
                .forEach(gateway::requireOwner);
        return switch (operation) {
            case LIST_BUCKETS -> completedFuture(buckets.list(request));
            case GET_BUCKET_LOCATION -> completedFuture(buckets.location(request));
            case HEAD_BUCKET -> completedFuture(buckets.head(request));
            case CREATE_BUCKET -> completedFuture(buckets.create(request));
            case LIST_OBJECTS -> completedFuture(listings.version1(request));
            case LIST_OBJECTS_V2 -> completedFuture(listings.version2(request));
            case GET_OBJECT -> completedFuture(reads.read(request, true));
            case HEAD_OBJECT -> completedFuture(reads.read(request, false));
            case GET_OBJECT_ATTRIBUTES -> completedFuture(reads.attributes(request));
            case GET_OBJECT_TAGGING -> completedFuture(tags.get(request));
            case PUT_OBJECT_TAGGING -> tags.put(request);
            case DELETE_OBJECT_TAGGING -> tags.delete(request);
            case PUT_OBJECT -> writes.put(request);
            case COPY_OBJECT -> writes.copy(request);
            case DELETE_OBJECT -> deletes.one(request);
            case DELETE_OBJECTS -> deletes.many(request);
            case CREATE_MULTIPART_UPLOAD -> completedFuture(multipart.create(request));
            case UPLOAD_PART -> completedFuture(multipart.uploadPart(request));
            case UPLOAD_PART_COPY -> completedFuture(multipart.copyPart(request));
            case COMPLETE_MULTIPART_UPLOAD -> multipart.complete(request);
            case ABORT_MULTIPART_UPLOAD -> completedFuture(multipart.abort(request));
            case LIST_PARTS -> completedFuture(uploadLists.parts(request));
            case LIST_MULTIPART_UPLOADS -> completedFuture(uploadLists.uploads(request));
        };
    }

    @Override
    public Reply render(Request request, ProblemException problem) {
        // AWS's SDKs count their attempts. Any other client may be repeating a change that has made its own condition
        // fail.
        String attempt = request.getHeaders().get("amz-sdk-request");
        boolean mayBeRepeat =
                attempt == null ? problem.is(PRECONDITION_FAILED, NOT_FOUND) : !attempt.matches(".*\\battempt=1\\b.*");
        return S3Error.render(problem, mayBeRepeat && !request.getMethod().matches("GET|HEAD"));
    }
}
