package io.fencegate.client;

import io.fencegate.internal.http.Download;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** One version of a file, as it arrives. A download that stalls or breaks off fails; it never just ends early. */
public final class FileStream extends InputStream {
    private final FileVersion version;
    private final InputStream body;

    private long received;

    FileStream(Download download) {
        this.version = FileVersion.of(download.headers());
        this.body = download.body();
    }

    /** The ETag, size and attributes of the version that this stream gives. */
    public FileVersion version() {
        return version;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = body.read(buffer, offset, length);
        if (count < 0 && received < version.size()) {
            throw new EOFException("The download ended after " + received + " of " + version.size() + " bytes");
        }
        received += Math.max(count, 0);
        return count;
    }

    @Override
    public void close() throws IOException {

        body.close();
    }
}
