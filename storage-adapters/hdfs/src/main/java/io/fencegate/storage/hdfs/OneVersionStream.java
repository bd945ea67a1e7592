package io.fencegate.storage.hdfs;

import io.fencegate.common.MemoryBudget;
import io.fencegate.internal.BulkInputStream;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.jspecify.annotations.Nullable;

/**
 * Reads one version of a file, or fails. The Hadoop client looks blocks up by path as it goes, so it would carry on
 * with those of a file that has replaced this one. Bytes of a block are therefore passed on only after the path has
 * been seen to still hold this file. A replaced file never comes back, so the block was its own.
 */
final class OneVersionStream extends BulkInputStream {
    private final HdfsDataInputStream content;
    private final BooleanSupplier stillInPlace;
    private final MemoryBudget.Reservation buffers;
    private long left;
    private @Nullable ExtendedBlock confirmed;

    OneVersionStream(
            HdfsDataInputStream content, long length, BooleanSupplier stillInPlace, MemoryBudget.Reservation buffers) {
        this.buffers = buffers;
        this.content = content;
        this.left = length;
        this.stillInPlace = stillInPlace;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (length == 0 || left == 0) {
            return length == 0 ? 0 : -1;
        }
        // One read never goes past the end of a block.
        int count = content.read(buffer, offset, (int) Math.min(length, left));
        ExtendedBlock block = content.getCurrentBlock();
        if (count < 0 || (!block.equals(confirmed) && !stillInPlace.getAsBoolean())) {
            throw new IOException("the file was replaced while it was read");
        }
        confirmed = block;
        left -= count;
        return count;
    }

    @Override
    public void close() throws IOException {
        buffers.close();
        content.close();
    }
}
