package io.fencegate.storage;

import io.fencegate.protocol.internal.Text;

/**
 * Asks for one page of the files whose paths start with the prefix.
 *
 * @param delimited whether everything below a slash after the prefix is given as one folder
 * @param cursor from the previous page of the same listing, or empty for the first
 * @param limit for files, folders and unservable names together
 * @param after without a cursor, only files and folders whose names follow this text are wanted. It need not be a path.
 * @param forS3 whether it is for an S3 client. The entries then have their ETags, and the
 *     markers of folders are among the files, under their {@linkplain io.fencegate.protocol.FilePath#key keys}.
 */
public record ListRequest(String prefix, boolean delimited, String cursor, int limit, String after, boolean forS3) {
    /** A listing from its beginning, for a client of Fencegate's own API. */
    public ListRequest(String prefix, boolean delimited, String cursor, int limit) {
        this(prefix, delimited, cursor, limit, "", false);
    }

    /** Asks for one entry, at any depth. */
    public static ListRequest firstFile(String prefix) {
        return new ListRequest(prefix, false, "", 1);
    }

    /** The same request for another stretch of the listing. */
    public ListRequest part(String narrowerPrefix, String ownCursor, int room) {
        return new ListRequest(narrowerPrefix, delimited, ownCursor, room, after, forS3);
    }

    /** Whether the name comes after the place where the listing starts. */
    public boolean wants(String name) {
        return Text.BYTE_ORDER.compare(name, after) > 0;
    }

    /** Whether this asks for a first page that starts behind all names with the prefix. */
    public boolean startsPastTheEnd() {
        return cursor.isEmpty() && !after.startsWith(prefix) && !wants(prefix);
    }

    /** The name with the prefix that the first page follows, or the empty text if it starts at the beginning. */
    public String start() {
        return after.startsWith(prefix) ? after : "";
    }
}
