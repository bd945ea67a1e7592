package io.fencegate.storage;

/**
 * Asks for one page of the files whose paths start with the prefix.
 *
 * @param delimited whether everything below a slash after the prefix is given as one folder
 * @param cursor from the previous page of the same listing, or empty for the first
 * @param limit for files, folders and skipped names together
 */
public record ListRequest(String prefix, boolean delimited, String cursor, int limit) {
    /** Asks for one entry, at any depth. */
    public static ListRequest firstFile(String prefix) {
        return new ListRequest(prefix, false, "", 1);
    }
}
