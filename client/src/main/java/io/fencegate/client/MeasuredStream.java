package io.fencegate.client;

import io.fencegate.internal.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Gives exactly the number of bytes that an upload has announced, or fails before the last of them is sent. */
final class MeasuredStream extends BulkInputStream {
    private final InputStream in;
    private final boolean mayGrow;
    private long left;

    /** With {@code mayGrow}, further bytes are left out. Otherwise they are an error. */
    MeasuredStream(InputStream content, long length, boolean mayGrow) {
        this.in = content;
        this.left = length;
        this.mayGrow = mayGrow;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (left == 0) {
            return -1;
        }
        int count = in.read(buffer, offset, (int) Math.min(length, left));
        if (count < 0 || (count == left && !mayGrow && in.read() >= 0)) {
            throw new IOException("its length changed while it was being sent");
        }
        left -= count;
        return count;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
