package io.fencegate.locks.table;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.locks.store.LeaseStore;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.Overview;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What has happened in a {@link LeaseTable}: its events, its incidents in a log of their own, and counts by the minute. */
final class Activity {
    private final EventLog events;
    private final EventLog incidents;
    private final NavigableMap<Instant, Overview.Minute> minutes = new TreeMap<>();

    /** A store that keeps no counts has them worked out from its events. */
    Activity(Snapshot snapshot, int historySize) {
        events = new EventLog(snapshot.events(), snapshot.lastEvent(), historySize);
        incidents = new EventLog(
                requireNonNullElse(snapshot.incidents(), List.of()),
                requireNonNullElse(snapshot.lastIncident(), 0L),
                historySize / LeaseStore.EVENTS_PER_INCIDENT);
        List<Overview.Minute> stored = snapshot.minutes();
        if (stored == null) {
            snapshot.events().forEach(this::count);
        } else {
            stored.forEach(minute -> minutes.put(minute.at(), minute));
        }
    }

    void add(Event event) {
        events.add(event);
        if (event.isIncident()) {
            incidents.add(event);
        }
        count(event);
    }

    private void count(Event event) {
        Long waited = event.waitedMs();
        if (waited == null && !event.type().equals(Event.REFUSED)) {
            return;
        }
        Instant at = event.at().truncatedTo(ChronoUnit.MINUTES);
        minutes.merge(
                at,
                waited == null ? new Overview.Minute(at, 0, 0, 0, 1) : new Overview.Minute(at, 1, waited, waited, 0),
                (old, one) -> new Overview.Minute(
                        at,
                        old.waits() + one.waits(),
                        old.waitedMs() + one.waitedMs(),
                        Math.max(old.longestWaitMs(), one.longestWaitMs()),
                        old.refused() + one.refused()));
        if (minutes.size() > Overview.MINUTES) {
            minutes.pollFirstEntry();
        }
    }

    EventLog events() {
        return events;
    }

    EventLog incidents() {
        return incidents;
    }

    List<Overview.Minute> allMinutes() {
        return List.copyOf(minutes.values());
    }

    List<Overview.Minute> lastMinutes(long nowMs) {
        return List.copyOf(
                minutes.tailMap(Instant.ofEpochMilli(nowMs).minus(Overview.MINUTES, ChronoUnit.MINUTES), false)
                        .values());
    }
}
