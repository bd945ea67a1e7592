package io.fencegate.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** One version of a file, as it arrives. A download that stalls or breaks off fails; it never just ends early. */
public final class FileStream extends InputStream {
    private final FileVersion version;
    private final InputStream body;
    private final Future<?> watchdog;
    private volatile long waitingSince;
    private long received;

    FileStream(HttpResponse<InputStream> response, Duration limit, ScheduledExecutorService timer) {
        this.version = FileVersion.of(response.headers());
        this.body = response.body();
        long period = Math.max(1, limit.toMillis() / 4);
        this.watchdog = timer.scheduleWithFixedDelay(() -> closeIfStalled(limit), period, period, MILLISECONDS);
    }

    /** The ETag, size and attributes of the version that this stream gives. */
    public FileVersion version() {
        return version;
    }

    private void closeIfStalled(Duration limit) {
        long since = waitingSince;
        if (since != 0 && System.nanoTime() - since > limit.toNanos()) {
            try {
                close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        waitingSince = System.nanoTime();
        try {
            int count = body.read(buffer, offset, length);
            if (count < 0 && received < version.size()) {
                throw new EOFException("The download ended after " + received + " of " + version.size() + " bytes");
            }
            received += Math.max(count, 0);
            return count;
        } finally {
            waitingSince = 0;
        }
    }

    @Override
    public void close() throws IOException {
        watchdog.cancel(false);
        body.close();
    }
}
