package io.fencegate.gateway.edit;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Adds the body to the end of the file. */
final class Append implements EditHandler {
    @Override
    public byte[] apply(byte @Nullable [] file, byte[] body) {
        return file == null
                ? body
                : ByteBuffer.allocate(file.length + body.length)
                        .put(file)
                        .put(body)
                        .array();
    }

    @Override
    public long heapNeeded(long fileBytes, long bodyBytes) {
        return 2 * fileBytes + bodyBytes;
    }
}
