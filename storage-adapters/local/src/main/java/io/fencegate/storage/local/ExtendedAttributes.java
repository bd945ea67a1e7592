package io.fencegate.storage.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.LastErrorException;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Linux's extended attributes, which hold ACLs too. Java itself reaches only those under {@code user.}. No call follows a link. */
final class ExtendedAttributes {

    private static final int ENOTSUP = 95;

    private ExtendedAttributes() {}

    /** Those whose names match. A file system without extended attributes has none. */
    static Map<String, ByteBuffer> read(Path file, Pattern wanted) throws IOException {
        Map<String, ByteBuffer> found = new HashMap<>();
        if (!Platform.isLinux()) {
            return found;
        }
        String path = file.toString();
        try {
            byte[] names = fetch((buffer, size) -> CLibrary.INSTANCE.llistxattr(path, buffer, size));
            for (String name : new String(names, UTF_8).split("\0", -1)) {
                if (wanted.matcher(name).matches()) {
                    found.put(
                            name,
                            ByteBuffer.wrap(
                                    fetch((buffer, size) -> CLibrary.INSTANCE.lgetxattr(path, name, buffer, size))));
                }
            }
        } catch (LastErrorException e) {
            if (e.getErrorCode() != ENOTSUP) {
                throw failure(file, e);
            }
        }
        return found;
    }

    /** A call without a buffer gives the size that one needs. */
    private static byte[] fetch(BiFunction<byte @Nullable [], NativeLong, NativeLong> call) {
        byte[] buffer = new byte[call.apply(null, new NativeLong(0)).intValue()];
        return buffer.length == 0
                ? buffer
                : Arrays.copyOf(
                        buffer,
                        call.apply(buffer, new NativeLong(buffer.length)).intValue());
    }

    static void set(Path file, String name, ByteBuffer value) throws IOException {
        byte[] bytes = new byte[value.remaining()];
        value.get(0, bytes);
        try {
            CLibrary.INSTANCE.lsetxattr(file.toString(), name, bytes, new NativeLong(bytes.length), 0);
        } catch (LastErrorException e) {
            throw failure(file, e);
        }
    }

    static void remove(Path file, String name) throws IOException {
        try {
            CLibrary.INSTANCE.lremovexattr(file.toString(), name);
        } catch (LastErrorException e) {
            throw failure(file, e);
        }
    }

    private static IOException failure(Path file, LastErrorException cause) {
        return new FileSystemException(file.toString(), null, CLibrary.INSTANCE.strerror(cause.getErrorCode()));
    }
}
