package io.fencegate.storage.local;

import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The calls of the C library that Java does not offer. */
interface CLibrary extends Library {
    CLibrary INSTANCE = Native.load("c", CLibrary.class, Map.of(Library.OPTION_STRING_ENCODING, "UTF-8"));

    NativeLong llistxattr(String path, byte @Nullable [] names, NativeLong size) throws LastErrorException;

    NativeLong lgetxattr(String path, String name, byte @Nullable [] value, NativeLong size) throws LastErrorException;

    int lsetxattr(String path, String name, byte[] value, NativeLong size, int flags) throws LastErrorException;

    int lremovexattr(String path, String name) throws LastErrorException;

    String strerror(int number);

    int geteuid();

    int getegid();
}
