package io.fencegate.storage.local;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * The names in large folders, kept from one page of a listing to the next. A file system gives names in no order and
 * cannot start in the middle, so each page would otherwise read the whole folder again.
 */
final class SortedNames {
    static final int WINDOW_BYTES = 8 << 20;

    /** The names that follow {@code after}, in byte order: all of them if {@code complete}, or else as many as fit. */
    record Window(String after, List<String> names, boolean complete, long bytes) {
        List<String> namesAfter(String name) {
            int index = Collections.binarySearch(names, name, Text.BYTE_ORDER);
            return names.subList(index < 0 ? -index - 1 : index + 1, names.size());
        }
    }

    /** A window serves one listing only, so each listing sees every file that is older than its first page. */
    record Key(String listingId, Path folder, String prefix) {}

    private final int windowBytes;
    private final Map<Key, Window> kept = new LinkedHashMap<>();

    SortedNames(int windowBytes) {
        this.windowBytes = windowBytes;
    }

    /** Takes the window that was kept, if it reaches the name, or reads the folder. */
    Window take(Key key, String after) throws IOException {
        Window window;
        synchronized (kept) {
            window = kept.remove(key);
        }
        boolean usable = window != null
                && Text.BYTE_ORDER.compare(window.after(), after) <= 0
                && (window.complete() || !window.namesAfter(after).isEmpty());
        return window != null && usable ? window : read(key, after);
    }

    /** Keeps a window for the listing's next page, and drops the oldest ones. */
    void keep(Key key, Window window) {
        if (window.bytes() < windowBytes / 128) {
            return;
        }
        synchronized (kept) {
            kept.put(key, window);
            while (kept.values().stream().mapToLong(Window::bytes).sum() > windowBytes * 3L / 2) {
                kept.remove(kept.keySet().iterator().next());
            }
        }
    }

    private Window read(Key key, String after) throws IOException {
        PriorityQueue<String> lastOnTop = new PriorityQueue<>(Text.BYTE_ORDER.reversed());
        String firstLeftOut = null;
        long bytes = 0;
        try (DirectoryStream<Path> children = Files.newDirectoryStream(key.folder())) {
            for (Path child : children) {
                String name = child.getFileName().toString();
                if (name.startsWith(key.prefix())
                        && Text.BYTE_ORDER.compare(name, after) > 0
                        && (firstLeftOut == null || Text.BYTE_ORDER.compare(name, firstLeftOut) < 0)) {
                    lastOnTop.add(name);
                    bytes += heapBytes(name);
                }
                while (bytes > windowBytes) {
                    firstLeftOut = lastOnTop.remove();
                    bytes -= heapBytes(firstLeftOut);
                }
            }
        } catch (DirectoryIteratorException e) {
            throw requireNonNull(e.getCause());
        }
        return new Window(after, lastOnTop.stream().sorted(Text.BYTE_ORDER).toList(), firstLeftOut == null, bytes);
    }

    private static long heapBytes(String name) {
        return 48L + Text.bytes(name);
    }
}
