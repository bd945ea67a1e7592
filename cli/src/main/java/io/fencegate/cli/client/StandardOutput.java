package io.fencegate.cli.client;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Standard output that remembers why a write failed, which {@link PrintStream} does not. */
final class StandardOutput extends FilterOutputStream {
    private @Nullable IOException failure;

    StandardOutput() {
        super(new FileOutputStream(FileDescriptor.out));
    }

    /** The reader has gone, as {@code head} does once it has enough. That is its choice, and no error. */
    static boolean isBrokenPipe(IOException failure) {
        return String.valueOf(failure.getMessage()).contains("Broken pipe");
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            out.write(bytes, offset, length);
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    void requireWritten() throws IOException {
        if (failure != null && !isBrokenPipe(failure)) {
            throw new IOException("Cannot write to standard output: " + failure.getMessage());
        }
    }
}
