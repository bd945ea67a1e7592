package io.fencegate.locks.table;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.HeapEstimate;
import io.fencegate.locks.store.Replies;
import io.fencegate.protocol.Event;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/** The latest events, each with a serial number. */
final class EventLog {
    /** Events hold their leases' names, so their number alone does not bound the heap they take. */
    private final long maxBytes;

    private final int capacity;
    private final Deque<Event> events = new ArrayDeque<>();
    private long last;
    private long bytes;

    EventLog(List<Event> oldestFirst, long last, int capacity) {
        this.capacity = capacity;
        this.maxBytes = 800L * capacity;
        oldestFirst.forEach(this::add);
        this.last = last;
    }

    void add(Event event) {
        events.addLast(event);
        last++;
        bytes += HeapEstimate.of(event.names());
        while (events.size() > capacity || bytes > maxBytes) {
            bytes -= HeapEstimate.of(events.removeFirst().names());
        }
    }

    long last() {
        return last;
    }

    List<Event> oldestFirst() {
        return List.copyOf(events);
    }

    Replies.Events page(Command.History request) {
        List<Event> page = new ArrayList<>();
        long serial = last;
        for (Iterator<Event> newestFirst = events.descendingIterator();
                newestFirst.hasNext() && page.size() < request.limit();
                serial--) {
            Event event = newestFirst.next();
            if (serial < request.before()) {
                page.add(event);
            }
        }
        return new Replies.Events(page, Math.min(request.before(), last + 1) - page.size());
    }
}
