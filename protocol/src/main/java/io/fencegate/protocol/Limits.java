package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import java.time.Duration;

/** The limits of the interface. {@code docs/api.md} states the same figures for users. */
public final class Limits {
    public static final int PATH_BYTES = 1024;
    public static final int NAMES_PER_LEASE = 100;
    public static final int NAME_BYTES_PER_LEASE = 16 * 1024;
    public static final int PERMITS = 1000;
    public static final int OWNER_BYTES = 128;
    public static final int JSON_BYTES = 64 * 1024;
    public static final int HEADER_VALUE_CHARS = 1024;

    /** Names and values together. S3 allows 2,048, and Fencegate's own entries take the rest. */
    public static final int METADATA_BYTES = 1800;

    public static final int METADATA_NAME_CHARS = 128;

    /** Each is a header of the file's answers, and HTTP clients take about a hundred. */
    public static final int METADATA_ENTRIES = 64;

    public static final int EDIT_BYTES = 1 << 20;
    public static final int EDITABLE_FILE_BYTES = 8 << 20;
    public static final int PAGE_SIZE = 1000;

    /** Each costs a request to the store. */
    public static final int VERSIONS_PER_PAGE = 100;

    public static final Duration MIN_TTL = Duration.ofMillis(100);
    public static final Duration DEFAULT_TTL = Duration.ofSeconds(30);
    public static final Duration MAX_TTL = Duration.ofDays(1);
    public static final Duration MAX_WAIT = Duration.ofDays(1);
    public static final Duration MAX_HOLD = Duration.ofDays(365);
    public static final Duration MAX_KEEP = Duration.ofDays(32);

    /** Bodies up to this size are read whole before a request gets a thread. Larger ones stream. */
    public static final int SMALL_BODY_BYTES = 64 * 1024;

    /** Token numbers stay exact in a double, which is all that Lua and JavaScript have. */
    public static final long MAX_TOKEN_NUMBER = (1L << 53) - 1;

    /** Leaves seven trillion numbers above the highest floor, so that one mistake cannot use them up. */
    public static final long MAX_FLOOR = 9_000_000_000_000_000L;

    /** Numbers go on above the highest floor, so a fence can be higher, and must still be overtaken. */
    public static final long MAX_REPAIR_FLOOR = MAX_TOKEN_NUMBER - 1_000_000_000_000L;

    private Limits() {}

    /** Returns the value, or refuses the request in the name of the field. */
    public static long within(String field, long value, long min, long max) {
        if (value < min || value > max) {
            throw BAD_REQUEST.because("%s must be from %d to %d, but is %d.", field, min, max, value);
        }
        return value;
    }
}
