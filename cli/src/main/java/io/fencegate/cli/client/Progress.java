package io.fencegate.cli.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;

/** A progress bar on standard error, for a transfer that lasts and a terminal that shows it. */
final class Progress extends FilterInputStream {
    static final boolean ON_TERMINAL = Boolean.getBoolean("fencegate.terminal");
    static final long REDRAW_NANOS = MILLISECONDS.toNanos(250);
    private static final int WIDTH = 24;

    private final String name;
    private final long total;
    private final long start = System.nanoTime();
    private long drawn = start;
    private long done;

    private Progress(InputStream in, String name, long total) {
        super(in);
        this.name = name;
        this.total = total;
    }

    /** The total is -1 if it is not known. */
    static InputStream of(InputStream in, String name, long total) {
        return ON_TERMINAL ? new Progress(in, name, total) : in;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        done += Math.max(count, 0);
        long now = System.nanoTime();
        if (now - drawn > REDRAW_NANOS) {
            drawn = now;
            int filled = total <= 0 ? 0 : (int) Math.min(WIDTH, WIDTH * done / total);
            String bar = total <= 0
                    ? ""
                    : "[" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] " + 100 * done / total + "% ";
            double rate = done * 1e3 / (now - start);
            System.err.printf(Locale.ROOT, "\r%.24s %s%.1f MB, %.1f MB/s\033[K", name, bar, done / 1e6, rate);
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        if (drawn != start) {
            System.err.print("\r\033[K");
        }
        super.close();
    }
}
