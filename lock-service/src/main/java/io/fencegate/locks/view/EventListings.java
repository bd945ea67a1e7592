package io.fencegate.locks.view;

import io.fencegate.common.Caller;
import io.fencegate.common.Cursors;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.HeapEstimate;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists events, newest first. */
public final class EventListings {
    /** The lease of a refused write has usually expired, and is among the incidents. Otherwise it was released just now. */
    private static final int EVENTS_SEARCHED_FOR_OWNER = 300;

    private final LeaseStore store;

    /**
     * Which events are wanted.
     *
     * @param incidents whether only {@linkplain Event#isIncident those} are, which reach further back
     * @param until leaves later ones out
     */
    public record Selection(NameFilter names, boolean incidents, Instant until) {}

    private record Numbered(long serial, Event event) {}

    /** Reads that store. */
    public EventListings(LeaseStore store) {
        this.store = store;
    }

    /** One page. The first cursor is empty. */
    public Event.Listing page(Selection wanted, String cursor, int limit, Caller caller) {
        if (!cursor.matches("[0-9]{0,15}")) {
            throw Cursors.invalid();
        }
        Iterator<Numbered> matching = before(
                        wanted.incidents(),
                        cursor.isEmpty() ? Limits.MAX_TOKEN_NUMBER : Math.max(1, Long.parseLong(cursor)))
                .filter(one -> !one.event().at().isAfter(wanted.until())
                        && caller.visible(one.event().names()).stream().anyMatch(wanted.names()::matches))
                .iterator();
        List<Event> found = new ArrayList<>();
        long bytes = 0;
        long last = 0;
        while (found.size() < limit && bytes < LeaseListings.PAGE_BYTES && matching.hasNext()) {
            Numbered next = matching.next();
            List<String> names = caller.visible(next.event().names());
            found.add(next.event().withNames(names));
            bytes += HeapEstimate.of(names);
            last = next.serial();
        }
        return new Event.Listing(found, matching.hasNext() ? Long.toString(last) : null);
    }

    /** The owner of the ended lease that had held the path, if the events still tell. An earlier refusal of the same key saves the search. */
    public Optional<String> ownerOf(Event.Refusal refusal) {
        NameFilter covering = NameFilter.covering(new LockName(refusal.path()));
        Function<Stream<Numbered>, Optional<String>> search = events -> events.map(Numbered::event)
                .filter(event -> event.number() == refusal.number())
                .filter(event -> event.type().equals(Event.REFUSED)
                        ? Objects.equals(event.key(), refusal.key())
                        : event.names().stream().anyMatch(covering::matches))
                .map(Event::owner)
                .filter(Objects::nonNull)
                .findFirst();
        return search.apply(before(true, Limits.MAX_TOKEN_NUMBER))
                .or(() -> search.apply(before(false, Limits.MAX_TOKEN_NUMBER).limit(EVENTS_SEARCHED_FOR_OWNER)));
    }

    /** All events, fetched as the stream is used. */
    Stream<Event> latest() {
        return before(false, Limits.MAX_TOKEN_NUMBER).map(Numbered::event);
    }

    private Stream<Numbered> before(boolean incidents, long serial) {
        Function<Long, Replies.Events> batch =
                from -> store.execute(new Command.History(incidents, from, LeaseListings.BATCH));
        return Stream.iterate(
                        batch.apply(serial),
                        last -> !last.events().isEmpty(),
                        last -> last.events().size() < LeaseListings.BATCH
                                ? new Replies.Events(List.of(), 0)
                                : batch.apply(last.next()))
                .flatMap(page -> IntStream.range(0, page.events().size())
                        .mapToObj(i -> new Numbered(
                                page.next() + page.events().size() - 1 - i,
                                page.events().get(i))));
    }
}
