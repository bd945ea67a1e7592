package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.fencegate.common.Share;
import io.fencegate.common.SharedLimit;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Body;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** Receives bodies into temporary files, so that a slow sender holds no lease. The files have no names, so a crash leaves none behind. */
final class Spool {
    /** Tools send larger files in parts, which need no lease. */
    private static final long MAX_BODY_BYTES = 64L << 20;

    private final SharedLimit disk = new SharedLimit(1L << 30);

    /** A body, and what lets go of it. */
    record Received(Body body, Runnable release) {}

    /** Fails as the body does. One that is too large, or finds no room, is left to arrive later. */
    Received receive(Share share, Body body) {
        long length = body.length();
        if (!(body instanceof Body.Streamed) || length < 0 || length > MAX_BODY_BYTES || !disk.tryTake(share, length)) {
            return new Received(body, () -> {});
        }
        FileChannel file = null;
        try {
            file = FileChannel.open(Files.createTempFile("fencegate-body", null), READ, WRITE, DELETE_ON_CLOSE);
            body.open().transferTo(Channels.newOutputStream(file));
            FileChannel whole = file.position(0);
            return new Received(
                    new Body.Streamed(Channels.newInputStream(whole), length), () -> release(share, length, whole));
        } catch (IOException e) {
            release(share, length, file);
            throw UNAVAILABLE
                    .because("Cannot spool the upload to the temporary folder: %s", Text.rootMessage(e))
                    .causedBy(e);
        } catch (RuntimeException e) {
            release(share, length, file);
            throw e;
        }
    }

    private void release(Share share, long length, @Nullable FileChannel file) {
        disk.giveBack(share, length);
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException hadNoName) {
            // The write has ended, and its outcome must not be hidden.
        }
    }
}
