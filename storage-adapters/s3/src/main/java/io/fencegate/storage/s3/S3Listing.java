package io.fencegate.storage.s3;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Cursors;
import io.fencegate.common.StateFolder;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.PageBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a listing, by the store's continuation tokens.
 *
 * <p>A token is not enough on MinIO. It can end a listing early and call it complete: after a StartAfter key in a
 * folder, after a token that it has forgotten, and after one key that equals the prefix. So the end is confirmed by a
 * {@link #search}, which asks only questions that it answers correctly.
 */
record S3Listing(Bucket bucket, ListRequest request) {
    /** Keys that are left out can fill whole pages of the store's. */
    private static final int ROUNDS = 16;

    /**
     * Where a listing stands.
     *
     * @param pastFolder whether the key is a folder, and everything in it has been dealt with
     */
    private record Position(@Nullable String token, String key, boolean pastFolder) {
        static final Position BEGINNING = new Position(null, "", false);

        static Position parse(String cursor, String prefix) {
            String[] parts = cursor.split("\n", 3);
            if (parts.length < 3 || !(parts[2].isEmpty() || parts[2].startsWith(prefix))) {
                throw Cursors.invalid();
            }
            return new Position(parts[0].isEmpty() ? null : parts[0], parts[2], !parts[1].isEmpty());
        }

        /** Before the first page. A folder that is given as one entry, or can hold no file, is passed over whole. */
        static Position first(ListRequest request) {
            String start = request.start();
            for (int slash = start.indexOf('/', request.prefix().length());
                    slash >= 0;
                    slash = start.indexOf('/', slash + 1)) {
                String folder = start.substring(0, slash + 1);
                if (request.delimited() || !PageBuilder.isValidFolder(folder) || StateFolder.holds(folder)) {
                    return new Position(null, folder, true);
                }
            }
            return new Position(null, start, false);
        }

        String cursor() {
            return requireNonNullElse(token, "") + "\n" + (pastFolder ? "/" : "") + "\n" + key;
        }

        /** There is a fence record for every path ever touched, so Fencegate's own folders are jumped over. */
        Position after(Bucket.Page page) {
            if (page.keys().isEmpty()) {
                return new Position(page.token(), key, pastFolder);
            }
            Bucket.Listed last = page.keys().get(page.keys().size() - 1);
            return StateFolder.enclosing(last.key())
                    .map(folder -> new Position(null, folder, true))
                    .orElse(new Position(page.token(), last.key(), last.object() == null));
        }
    }

    ListPage page() {
        String prefix = request.prefix();
        // Stores reject some prefixes that no valid path has.
        if ((FilePath.ifValid(prefix + "x").isEmpty()
                        && FilePath.ifValid(prefix).isEmpty())
                || StateFolder.enclosing(prefix).isPresent()
                || request.startsPastTheEnd()) {
            return ListPage.EMPTY;
        }
        Position at = request.cursor().isEmpty() ? Position.first(request) : Position.parse(request.cursor(), prefix);
        PageBuilder page = new PageBuilder();
        for (int round = 0; round < ROUNDS && page.size() < request.limit(); round++) {
            int room = request.limit() - page.size();
            boolean fromBeginning = at.equals(Position.BEGINNING);
            boolean searching = at.token() == null && !fromBeginning;
            Bucket.Page next = searching
                    ? search(at, room)
                    : bucket.list(prefix, request.delimited(), new Bucket.Start(null, at.token()), room);
            next.keys().forEach(listed -> add(listed, page));
            if (searching
                    ? next.keys().isEmpty()
                    : fromBeginning && next.token() == null && next.keys().size() < room) {
                return page.build(null);
            }
            at = at.after(next);
        }
        return page.build(at.token() == null && search(at, 1).keys().isEmpty() ? null : at.cursor());
    }

    private void add(Bucket.Listed listed, PageBuilder page) {
        ListPage.Entry object = listed.object();
        if (object != null) {
            if (object.path().endsWith("/")) {
                page.addMarker(object, request);
            } else {
                page.addFile(object);
            }
        } else if (!listed.key().endsWith("/" + FilePath.RESERVED + "/")
                || !new S3Listing(bucket, ListRequest.firstFile(listed.key()))
                        .page()
                        .equals(ListPage.EMPTY)) {
            page.addFolder(listed.key());
        }
    }

    /**
     * The keys that follow a position, found without a token. It looks in the position's own folder and then in each
     * one above, so that the key to start after is never inside a subfolder.
     */
    private Bucket.Page search(Position at, int limit) {
        Bucket.Page page = at.pastFolder() ? new Bucket.Page(List.of(), null) : after(at.key(), limit);
        for (String folder = at.pastFolder() ? at.key() : folderOf(at.key());
                page.keys().isEmpty() && folder.length() > request.prefix().length();
                folder = folderOf(folder.substring(0, folder.length() - 1))) {
            // The character 0 comes right after the slash, so this is the first possible key past the folder.
            String next = folder.substring(0, folder.length() - 1) + "0";
            List<Bucket.Listed> exact = bucket.firstKeys(next, 1).keys().stream()
                    .filter(listed -> listed.key().equals(next))
                    .toList();
            page = exact.isEmpty() ? after(next, limit) : new Bucket.Page(exact, null);
        }
        return page;
    }

    /** The first keys after this one, within its folder. A token comes with them only if it fits the whole listing. */
    private Bucket.Page after(String key, int limit) {
        boolean whole = folderOf(key).length() <= request.prefix().length();
        String prefix = whole ? request.prefix() : folderOf(key);
        Bucket.Page page = bucket.list(prefix, request.delimited(), new Bucket.Start(key, null), limit);
        // AWS gives empty pages while it passes over delete markers.
        while (page.keys().isEmpty() && page.token() != null) {
            page = bucket.list(prefix, request.delimited(), new Bucket.Start(null, page.token()), limit);
        }
        return whole ? page : new Bucket.Page(page.keys(), null);
    }

    private static String folderOf(String key) {
        return key.substring(0, key.lastIndexOf('/') + 1);
    }
}
