package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.web.Route.Kind.ORDINARY;

import io.fencegate.common.MemoryBudget;
import io.fencegate.common.Query;
import io.fencegate.locks.LockService;
import io.fencegate.locks.view.EventListings;
import io.fencegate.locks.view.LeaseListings;
import io.fencegate.locks.view.NameFilter;
import io.fencegate.locks.view.QueueListings;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.web.Reply;
import io.fencegate.web.Router;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What people look at: {@code GET} on {@code /v1/leases}, {@code /v1/queue}, {@code /v1/events} and {@code /v1/overview}. */
record LeaseViewRoutes(LockService locks) {
    private static final int DEFAULT_EVENTS = 100;

    void addTo(Router<ApiRequest> router) {
        router.add("GET", "/v1/leases", ORDINARY, this::leases);
        router.add("GET", "/v1/queue", ORDINARY, this::queue);
        router.add("GET", "/v1/events", ORDINARY, this::events);
        router.add("GET", "/v1/overview", ORDINARY, this::overview);
    }

    private Reply leases(ApiRequest request) {
        Query query = request.exchange()
                .query("prefix", "covers", "number", "path", "contains", "waiters", "cursor", "limit");
        requireAtMostOne(query, "prefix", "covers", "number", "path", "contains");
        if (query.has("number")) {
            return Reply.json(200, locks.listings().withNumber(query.number("number"), request.caller()));
        }
        int limit = query.limit(Limits.PAGE_SIZE);
        String cursor = query.flag("waiters", true) || !query.text("cursor").isEmpty()
                ? query.text("cursor")
                : LeaseListings.WITHOUT_WAITERS;
        return page(
                request,
                () -> query.has("covers")
                        ? locks.listings().covering(new LockName(query.text("covers")), cursor, limit, request.caller())
                        : locks.listings().page(names(query), cursor, limit, request.caller()));
    }

    private Reply queue(ApiRequest request) {
        Query query = request.exchange().query("path", "contains", "cursor", "limit");
        requireAtMostOne(query, "path", "contains");
        int limit = Math.min(query.limit(Limits.PAGE_SIZE), QueueListings.MOST_PER_PAGE);
        return page(request, () -> locks.queue().page(names(query), query.text("cursor"), limit, request.caller()));
    }

    private Reply events(ApiRequest request) {
        Query query = request.exchange().query("path", "contains", "incidents", "until", "cursor", "limit");
        requireAtMostOne(query, "path", "contains");
        var wanted =
                new EventListings.Selection(names(query), query.flag("incidents", false), until(query.text("until")));
        int limit = query.limit(DEFAULT_EVENTS);
        return page(request, () -> locks.events().page(wanted, query.text("cursor"), limit, request.caller()));
    }

    private Reply overview(ApiRequest request) {
        request.exchange().query();
        return page(request, () -> locks.overview(request.caller()));
    }

    private static void requireAtMostOne(Query query, String... filters) {
        if (Stream.of(filters).filter(query::has).count() > 1) {
            throw BAD_REQUEST.because("Give only one of %s.", String.join(", ", filters));
        }
    }

    private static NameFilter names(Query query) {
        if (!query.text("path").isEmpty()) {
            return NameFilter.overlapping(List.of(new LockName(query.text("path"))));
        }
        return query.has("contains")
                ? NameFilter.containing(query.text("contains"))
                : NameFilter.startingWith(query.text("prefix"));
    }

    private static Instant until(String text) {
        try {
            return text.isEmpty() ? Instant.MAX : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw BAD_REQUEST
                    .because("until must be a time such as 2030-01-31T18:00:00Z.")
                    .causedBy(e);
        }
    }

    /** Waits for room for the largest page, and keeps what this one takes until it has been sent. */
    private static Reply page(ApiRequest request, Supplier<Object> listing) {
        request.exchange().memory().use(MemoryBudget.PAGE_BYTES, Duration.ofSeconds(5));
        Reply page = Reply.json(200, listing.get());
        request.exchange().memory().add(page.body().length() - MemoryBudget.PAGE_BYTES);
        return page;
    }
}
