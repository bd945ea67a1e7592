package io.fencegate.locks.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
import io.fencegate.common.Caller.Role;
import io.fencegate.common.MemoryBudget;
import io.fencegate.common.Query;
import io.fencegate.locks.LockService;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code /v1/leases} and {@code /v1/events}. */
public final class LeaseRoutes {
    private static final int DEFAULT_EVENTS = 100;

    private final LockService locks;

    public LeaseRoutes(LockService locks) {
        this.locks = locks;
    }

    public void addTo(RoutesConfig routes) {
        routes.post("/v1/leases", this::acquire);
        routes.post("/v1/leases/renew", this::renew);
        routes.post("/v1/leases/release", this::release);
        routes.post("/v1/leases/check", this::check);
        routes.post("/v1/leases/revoke", this::revoke);
        routes.post("/v1/leases/floor", this::floor);
        routes.get("/v1/leases", this::list);
        routes.get("/v1/events", this::events);
        routes.post("/v1/events", this::noteRefusal);
    }

    private void acquire(Context context) {
        Caller caller = caller(context, Role.WRITE);

        CompletableFuture<LeaseInfo> grant = locks.acquire(
                caller,
                body(context, LeaseRequests.Acquire.class),
                context.header(Headers.IDEMPOTENCY_KEY),
                new DisconnectCheck(context));
        if (grant.isDone()) {
            send(context.status(201), grant.join());
        } else {
            context.future(() -> grant.thenAccept(lease -> send(context.status(201), lease)));
        }
    }

    private void renew(Context context) {
        send(
                context,
                locks.renew(
                        caller(context, Role.WRITE),
                        token(context),
                        body(context, LeaseRequests.Renew.class).ttlMs()));
    }

    private void release(Context context) {
        Caller caller = caller(context, Role.WRITE);
        Token token = token(context);
        LeaseRequests.Release release = body(context, LeaseRequests.Release.class);
        locks.release(caller, token, requireNonNullElse(release.keepForMs(), 0L), release.keepNames());
        context.status(204);
    }

    private void check(Context context) {
        String path = body(context, LeaseRequests.Check.class).path();
        send(
                context,
                locks.check(caller(context, Role.READ), token(context), path == null ? null : new LockName(path)));
    }

    private void revoke(Context context) {
        locks.revoke(
                caller(context, Role.ADMIN),
                required(body(context, LeaseRequests.ByNumber.class).number()));
        context.status(204);
    }

    private void floor(Context context) {
        Caller caller = caller(context, Role.ADMIN);
        LeaseRequests.Floor floor = body(context, LeaseRequests.Floor.class);
        if (requireNonNullElse(floor.repair(), false)) {
            locks.repair(caller, required(floor.number()));
        } else {
            locks.floor(caller, required(floor.number()));
        }
        context.status(204);
    }

    private void list(Context context) {
        Caller caller = caller(context, Role.READ);
        Query query = new Query(context.queryString(), "prefix", "covers", "cursor", "limit");
        if (query.has("prefix") && query.has("covers")) {
            throw BAD_REQUEST.because("Give prefix or covers, not both.");
        }
        int limit = query.limit(Limits.PAGE_SIZE);
        sendPage(
                context,
                () -> query.has("covers")
                        ? locks.listings()
                                .covering(new LockName(query.text("covers")), query.text("cursor"), limit, caller)
                        : locks.listings().withPrefix(query.text("prefix"), query.text("cursor"), limit, caller));
    }

    private void events(Context context) {
        Caller caller = caller(context, Role.READ);
        Query query = new Query(context.queryString(), "path", "limit");
        LockName path = query.text("path").isEmpty() ? null : new LockName(query.text("path"));
        sendPage(context, () -> new Event.Listing(locks.listings().events(path, query.limit(DEFAULT_EVENTS), caller)));
    }

    private void noteRefusal(Context context) {
        Caller caller = caller(context, Role.ADMIN);
        Event.Refusal refusal = body(context, Event.Refusal.class);
        locks.noteRefusal(caller, refusal);
        context.status(204);
    }

    /** The caller, once it is known to have the role. */
    private static Caller caller(Context context, Role role) {
        Caller caller = requireNonNull(context.attribute(Caller.ATTRIBUTE));
        caller.require(role);
        return caller;
    }

    private static Token token(Context context) {
        return Token.required(context.header(Headers.FENCING_TOKEN));
    }

    private static long required(@Nullable Long number) {
        if (number == null) {
            throw BAD_REQUEST.because("number is required, as in {\"number\": 1798000000000000}.");
        }
        return number;
    }

    private static <T> T body(Context context, Class<T> type) {
        // A field sent in the query by mistake, such as ttlMs, must not be ignored in silence.
        var unused = new Query(context.queryString());
        return Json.readRequest(context.bodyInputStream(), type);
    }

    private static void sendPage(Context context, Supplier<Object> listing) {
        MemoryBudget.Reservation memory = requireNonNull(context.attribute(MemoryBudget.ATTRIBUTE));
        context.contentType("application/json").result(memory.page(listing));
    }

    private static void send(Context context, Object body) {
        context.contentType("application/json").result(Json.bytes(body));
    }
}
