package io.fencegate.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Text;
import io.fencegate.testing.DirectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every page size gives the true contents, for seeded trees whose names sort on both sides of the slash. */
public final class ListingProperty {
    private static final List<String> NAMES =
            List.of("a", "a b", "a-", "a-b", "a.b", "a0", "ab", "aé", "b", "é", "\uFF21", "😀", "_fencegate.txt");

    private ListingProperty() {}

    /** Fills an empty root, mostly with the store's own client, and compares. */
    public static void check(long seed, DirectStore direct, FileStore store, Function<ListRequest, ListPage> list) {
        Random random = new Random(seed);
        Fence fence = new Fence(1, "lease", "");
        Set<String> files = new TreeSet<>(Text.BYTE_ORDER);
        while (files.size() < 28) {
            String path = random.ints(1 + random.nextInt(3), 0, NAMES.size())
                    .mapToObj(i -> NAMES.get(random.nextBoolean() ? i : i % 4))
                    .collect(Collectors.joining("/"));
            if (files.stream()
                    .noneMatch(other -> (other + "/").startsWith(path + "/") || path.startsWith(other + "/"))) {
                files.add(path);
                direct.write(path, "x");
            }
        }
        for (String path : List.copyOf(files)) {
            if (random.nextInt(6) == 0) {
                store.stageDelete(new FilePath(path), fence, By.DELETE, ChangeCondition.NONE)
                        .commit();
                files.remove(path);
            }
        }
        for (String prefix : List.of("", "a", "a/", "a-", "a b/a")) {
            for (boolean delimited : List.of(false, true)) {
                List<String> expected = files.stream()
                        .filter(path -> path.startsWith(prefix))
                        .map(path -> delimited && path.indexOf('/', prefix.length()) >= 0
                                ? path.substring(0, path.indexOf('/', prefix.length()) + 1)
                                : path)
                        .distinct()
                        .toList();
                for (int limit = 1; limit <= expected.size() + 1; limit++) {
                    ListRequest request = new ListRequest(prefix, delimited, "", limit);
                    assertThat(allPages(list, request))
                            .as("seed %d, %s", seed, request)
                            .isEqualTo(expected);
                }
                List<String> starts = new ArrayList<>(List.of(
                        "\n", "a", "a/", "a//b", "a/../b", "a/ab/zz", "_fencegate/f", "a" + "-".repeat(300), "zz"));
                random.ints(3, 0, files.size())
                        .mapToObj(List.copyOf(files)::get)
                        .forEach(starts::add);
                for (String after : starts) {
                    ListRequest request = new ListRequest(prefix, delimited, "", 7, after, false);
                    assertThat(allPages(list, request))
                            .as("seed %d, %s", seed, request)
                            .isEqualTo(expected.stream()
                                    .filter(name -> Text.BYTE_ORDER.compare(name, after) > 0)
                                    .toList());
                }
            }
        }
    }

    public static List<String> allPages(Function<ListRequest, ListPage> list, ListRequest first) {
        List<String> all = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            ListPage page = list.apply(first.part(first.prefix(), cursor, first.limit()));
            List<String> entries = Stream.concat(
                            page.files().stream().map(ListPage.Entry::path), page.folders().stream())
                    .sorted(Text.BYTE_ORDER)
                    .toList();
            assertThat(entries).hasSizeLessThanOrEqualTo(first.limit());
            assertThat(page.files()).extracting(ListPage.Entry::path).isSortedAccordingTo(Text.BYTE_ORDER);
            all.addAll(entries);
            cursor = page.cursor();
        }
        return all;
    }
}
