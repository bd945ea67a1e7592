package io.fencegate.gateway.multipart;

import io.fencegate.internal.BulkInputStream;
import io.fencegate.storage.UploadArea;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** Reads the parts one after the other, and opens each only when its turn comes. */
final class JoinedParts extends BulkInputStream {
    private final Iterator<UploadArea.Item> items;
    private final Function<UploadArea.Item, InputStream> open;
    private InputStream current = InputStream.nullInputStream();

    JoinedParts(List<UploadArea.Item> items, Function<UploadArea.Item, InputStream> open) {
        this.items = items.iterator();
        this.open = open;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count;
        while ((count = current.read(buffer, offset, length)) < 0 && items.hasNext()) {
            current.close();
            current = open.apply(items.next());
        }
        return count;
    }

    @Override
    public void close() {
        try {
            current.close();
        } catch (IOException onlyRead) {
            // The write has ended, and its outcome must not be hidden.
        }
    }
}
