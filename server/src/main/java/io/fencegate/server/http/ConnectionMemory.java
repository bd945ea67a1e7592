package io.fencegate.server.http;

import io.fencegate.common.MemoryBudget;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.ssl.SslConnection;

/** Counts open connections against the memory budget, idle ones too. */
public final class ConnectionMemory implements Connection.Listener {
    private static final int HTTP_BYTES = 5 * 1024;
    private static final int TLS_BYTES = 10 * 1024;

    private final MemoryBudget.Reservation heap;

    public ConnectionMemory(MemoryBudget memory) {
        this.heap = memory.open();
    }

    /** How many connections may be open, so that they alone never take the whole budget. */
    public static int limit(MemoryBudget memory, boolean tls) {
        return (int) Math.min(Integer.MAX_VALUE, memory.total() / 4 * 3 / (HTTP_BYTES + (tls ? TLS_BYTES : 0)));
    }

    @Override
    public void onOpened(Connection connection) {
        heap.add(bytes(connection));
    }

    @Override
    public void onClosed(Connection connection) {
        heap.add(-bytes(connection));
    }

    /** With TLS, Jetty opens one connection of each kind. */
    private static int bytes(Connection connection) {
        return connection instanceof SslConnection ? TLS_BYTES : HTTP_BYTES;
    }
}
