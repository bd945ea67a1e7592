package io.fencegate.internal;

import java.io.IOException;
import java.io.InputStream;

/** A stream that does its work in the read of many bytes. The read of one byte goes through that. */
public abstract class BulkInputStream extends InputStream {
    @Override
    public abstract int read(byte[] buffer, int offset, int length) throws IOException;

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xff;
    }
}
