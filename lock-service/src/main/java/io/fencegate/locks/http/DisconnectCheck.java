package io.fencegate.locks.http;

import io.javalin.http.Context;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/** Tells whether the client of a waiting request has gone. Jetty does not read a connection while its request is open. */
final class DisconnectCheck implements BooleanSupplier {
    private final Context context;
    private final EndPoint connection;

    DisconnectCheck(Context context) {
        this.context = context;
        this.connection = ServletContextRequest.getServletContextRequest(context.req())
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint();
    }

    @Override
    public boolean getAsBoolean() {
        try {
            int read = connection.fill(BufferUtil.allocate(1));
            if (read > 0) {
                // That was the start of a pipelined request, which the client must now send again.
                context.header("Connection", "close");
            }
            return read < 0;
        } catch (IOException reset) {
            return true;
        }
    }
}
