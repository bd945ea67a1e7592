package io.fencegate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.common.Caller;
import io.fencegate.common.Cursors;
import io.fencegate.protocol.LockName;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.ListingProperty;
import io.fencegate.storage.local.LocalStore;
import io.fencegate.testing.DirectStore;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VisibleListingTest {
    private final DirectStore direct = DirectStore.Kind.LOCAL.fresh();

    @AutoClose
    private final FileStore store = LocalStore.open(Path.of(direct.location()));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''   | false | a t/x/1 t/x/y/2 t/z
            ''   | true  | a t/
            t/   | true  | t/x/ t/z
            t/x/ | true  | t/x/1 t/x/y/
            t/h  | false | ''
            """)
    void aCallerSeesOnlyItsOwnPrefixesInPagesAndCursors(String prefix, boolean delimited, String expected) {
        List.of("a", "a-hidden", "e/hidden", "t/hidden", "t/x/1", "t/x/y/2", "t/z", "t/z-hidden")
                .forEach(path -> direct.write(path, ""));
        Caller caller = new Caller(
                "key",
                Caller.Role.READ,
                Stream.of("t/z", "t/x/y/", "t/x/", "e/empty/", "a", "a")
                        .map(LockName::new)
                        .toList());

        for (int limit = 1; limit < 6; limit++) {
            List<String> listed = ListingProperty.allPages(
                    request -> {
                        assertThat(Cursors.decode(request.cursor())).doesNotContain("hidden");
                        return new VisibleListing(store, request, caller).page();
                    },
                    new ListRequest(prefix, delimited, "", limit));

            assertThat(String.join(" ", listed)).isEqualTo(expected);
        }
        for (String after : List.of("a", "t/", "t/x/1", "t/x/y/", "t/z")) {
            assertThat(ListingProperty.allPages(
                            request -> new VisibleListing(store, request, caller).page(),
                            new ListRequest(prefix, delimited, "", 1, after, false)))
                    .as("after " + after)
                    .isEqualTo(Stream.of(expected.split(" "))
                            .filter(name -> name.compareTo(after) > 0)
                            .toList());
        }
    }
}
