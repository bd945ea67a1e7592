package io.fencegate.common;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A file that only takes up room. On a full disk it is given up slice by slice, so that the small writes which reads
 * and deletes need still succeed, and the disk can be cleared through Fencegate.
 */
public final class SpareSpace {
    private static final int BYTES = 1 << 20;
    private static final int SLICE = 32 * 1024;

    private final Path file;
    private boolean whole;
    private boolean gaveUp;

    public SpareSpace(Path file) {
        this.file = file;
        refill();
    }

    /** Takes back what was given up, if the disk has room for all of it. Says whether the spare is whole. */
    public synchronized boolean refill() {
        long missing = whole ? 0 : BYTES - file.toFile().length();
        if (missing <= 0) {
            whole = true;
            return true;
        }
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            if (!gaveUp || file.toFile().getUsableSpace() >= missing + SLICE) {
                // Random, because a compressing file system would store zeros in no space.
                byte[] filler = new byte[(int) missing];
                ThreadLocalRandom.current().nextBytes(filler);
                out.write(filler);
                whole = true;
            }
        } catch (IOException stillFull) {
            // The next call tries again.
        }
        return whole;
    }

    /** Frees one slice. False if none is left. */
    public synchronized boolean giveUpSlice() {
        whole = false;
        gaveUp = true;
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            long size = channel.size();
            channel.truncate(Math.max(0, size - SLICE));
            return size > 0;
        } catch (IOException none) {
            return false;
        }
    }
}
