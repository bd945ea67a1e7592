package io.fencegate.storage;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.io.InputStream;

/** A version of a file and the bytes that were asked for. Closing it early is cheap. */
public record OpenFile(FileInfo info, InputStream content) implements AutoCloseable {
    @Override
    public void close() {
        try {
            content.close();
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("The store failed while a file was read: %s", Text.rootMessage(e))
                    .causedBy(e);
        }
    }
}
