package io.fencegate.storage;

import io.fencegate.internal.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A run of bytes in a file. It may reach past the end. */
public record Span(long offset, long length) {
    public static final Span ALL = new Span(0, Long.MAX_VALUE);

    /** Ends a stream that is already at the offset after this span's length. */
    public InputStream limit(InputStream content) {
        return new BulkInputStream() {
            private long left = length;

            @Override
            public int read(byte[] buffer, int start, int wanted) throws IOException {
                if (left <= 0) {
                    return wanted == 0 ? 0 : -1;
                }
                int count = content.read(buffer, start, (int) Math.min(wanted, left));
                left -= Math.max(count, 0);
                return count;
            }

            @Override
            public void close() throws IOException {
                content.close();
            }
        };
    }
}
