package io.fencegate.web;

import io.fencegate.protocol.ProblemException;
import org.eclipse.jetty.server.Request;

/**
 * One HTTP interface to the gateway and the lock service. A door owns its authentication, its parsing and the form of
 * its errors. It has no rules of its own: those two check every caller themselves.
 *
 * <p>The server does the rest for all doors alike. It bounds bodies and slow clients, drains, counts, logs, and turns a
 * bug in a change into {@code outcome-unknown}. No method here may block or throw.
 */
public interface FrontDoor {
    /** Whether the request is for this door. The server asks its doors in order. */
    boolean claims(Request request);

    /** What to do with the request. For an unknown URL, that is a route which refuses it. */
    Route route(Request request);

    /** The answer to a request that has failed, whether in its route or before it. */
    Reply render(Request request, ProblemException problem);
}
