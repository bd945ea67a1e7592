package io.fencegate.storage.explore;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.FileStore;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The real adapter code of one store, over a fake of its server. */
public interface Subject<W> {
    FilePath PATH = new FilePath("f");

    String ABSENT = "absent after ";

    /** The operation of someone who changes a file around the gateway. */
    String OUTSIDER = "outsider@0";

    /** Another subject, but for what a test overrides. */
    class Variant<W> implements Subject<W> {
        private final Subject<W> real;

        public Variant(Subject<W> real) {
            this.real = real;
        }

        @Override
        public FilePath path() {
            return real.path();
        }

        @Override
        public W empty() {
            return real.empty();
        }

        @Override
        public FileStore store(Port<W> port, Supplier<String> ids) {
            return real.store(port, ids);
        }

        @Override
        public String version(W world, FilePath path) {
            return real.version(world, path);
        }

        @Override
        public Map<String, W> ownSteps(W world) {
            return real.ownSteps(world);
        }
    }

    /** The path of the scenarios with one file. */
    default FilePath path() {
        return PATH;
    }

    W empty();

    FileStore store(Port<W> port, Supplier<String> ids);

    default FileStore store(Port<W> port, String name) {
        AtomicInteger ids = new AtomicInteger();
        return store(port, () -> name + ids.incrementAndGet());
    }

    /** The receipt of the write that made the file, or {@link #ABSENT} and the operation that removed it. */
    String version(W world, FilePath path);

    /** A weakened protocol may falsify the history too, but it is to be caught breaking the promise. */
    default boolean isWeakened() {
        return false;
    }

    /** What the server may do by itself, by name. */
    default Map<String, W> ownSteps(W world) {
        return Map.of();
    }
}
