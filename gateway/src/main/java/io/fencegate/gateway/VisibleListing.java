package io.fencegate.gateway;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
import io.fencegate.common.Cursors;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.PageBuilder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One page of a listing, as one caller may see it. The store is asked only about the caller's own prefixes, so that not
 * even a cursor can give another name away.
 */
record VisibleListing(FileStore store, ListRequest request, Caller caller) {
    private static final Pattern CURSOR = Pattern.compile("([0-9]{1,9}) (.*)", Pattern.DOTALL);

    /** A stretch of the listing, which gives a page for a cursor of the store's and a limit. */
    private interface Section {
        ListPage page(String cursor, int limit);
    }

    /** The cursor holds the number of a section, and the store's own cursor within it. */
    ListPage page() {
        Matcher position = CURSOR.matcher(request.cursor().isEmpty() ? "0 " : Cursors.decode(request.cursor()));
        if (!position.matches()) {
            throw Cursors.invalid();
        }
        List<Section> sections = sections();
        int index = Integer.parseInt(position.group(1));
        String cursor = position.group(2);
        PageBuilder page = new PageBuilder();
        while (index < sections.size() && page.size() < request.limit()) {
            ListPage part = sections.get(index).page(cursor, request.limit() - page.size());
            page.addAll(part);
            cursor = requireNonNullElse(part.cursor(), "");
            if (!cursor.isEmpty()) {
                break;
            }
            index++;
        }
        return page.build(index < sections.size() ? Cursors.encode(index + " " + cursor) : null);
    }

    private List<Section> sections() {
        String prefix = request.prefix();
        List<LockName> own = caller.prefixes();
        if (caller.seesAllOf(prefix)) {
            return List.of(everythingIn(prefix));
        }
        Map<String, List<LockName>> byEntry = own.stream()
                .filter(name -> name.value().startsWith(prefix))
                .filter(name -> own.stream().noneMatch(other -> other.covers(name) && !other.equals(name)))
                .collect(Collectors.groupingBy(
                        this::entryOf, () -> new TreeMap<>(Text.BYTE_ORDER), Collectors.toList()));
        return byEntry.entrySet().stream()
                .map(entry -> section(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** With a delimiter, a name further down appears as the folder that leads to it. */
    private String entryOf(LockName name) {
        int slash = name.value().indexOf('/', request.prefix().length());
        return request.delimited() && slash >= 0 ? name.value().substring(0, slash + 1) : name.value();
    }

    private Section section(String entry, List<LockName> names) {
        if (!request.wants(entry) && (request.delimited() || !entry.endsWith("/"))) {
            return (cursor, limit) -> ListPage.EMPTY;
        }
        if (!entry.endsWith("/")) {
            return (cursor, limit) -> new ListPage(firstFile(names.get(0)), List.of(), List.of(), null);
        }
        return request.delimited()
                ? (cursor, limit) ->
                        names.stream().allMatch(name -> firstFile(name).isEmpty())
                                ? ListPage.EMPTY
                                : new ListPage(List.of(), List.of(entry), List.of(), null)
                : everythingIn(entry);
    }

    private Section everythingIn(String prefix) {
        return (cursor, limit) -> store.list(request.part(prefix, cursor, limit));
    }

    private List<ListPage.Entry> firstFile(LockName name) {
        ListPage page = store.list(new ListRequest(name.value(), false, "", 1, "", request.forS3()));
        while (name.isFolder() && page.files().isEmpty() && page.cursor() != null) {
            page = store.list(
                    new ListRequest(name.value(), false, page.cursor(), Limits.PAGE_SIZE, "", request.forS3()));
        }
        return page.files().stream()
                .filter(file -> name.covers(new LockName(file.path())))
                .limit(1)
                .toList();
    }
}
