package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.S3Api;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class FolderCommandsTest extends Shell {
    private List<String> paths() {
        return api.get("/v1/files").json().findValuesAsText("path");
    }

    @Test
    void filesAndFoldersAreCopiedAndMoved() {
        List.of("a/1", "a/deep/2", "ab").forEach(path -> store.write(path, path));

        shell("fencegate cp -r a b; fencegate mv -r b/ c/; fencegate mv ab c/; fencegate rm -r a")
                .succeed();

        assertThat(paths()).containsExactly("c/1", "c/ab", "c/deep/2");
        assertThat(store.text("c/deep/2")).contains("a/deep/2");
        assertThat(failing(2, "fencegate mv c d")).contains("Add -r");
        assertThat(failing(2, "fencegate mv -r c c/deep")).contains("overlap");
        assertThat(leases()).isEmpty();
    }

    @Test
    void theMarkersOfFoldersAreMovedAndDeletedWithThem() {
        S3Api s3 = S3Api.of(api);
        List.of("a/", "a/empty/", "lone/").forEach(key -> s3.put(key, "").expect(200));
        Supplier<List<String>> keys = () -> s3.get("?prefix=" + s3.prefix()).elements("Key").stream()
                .map(key -> key.substring(s3.prefix().length()))
                .toList();

        shell("fencegate mv -r a b; fencegate rm -r lone").succeed();

        assertThat(keys.get()).containsExactly("b/", "b/empty/");
    }

    @Test
    void aSharedRunReadsBesideAnotherAndCannotWrite() {
        store.write("t/a", "text");
        api.post("/v1/leases", "{'names':['t/'],'mode':'shared','ttlMs':600000}")
                .expect(201);
        api.post("/v1/leases", "{'names':['gpu'],'permits':2,'ttlMs':600000}").expect(201);

        assertThat(shell(
                                "fencegate run --lock t/ --shared -- fencegate get t/a; fencegate run --lock gpu --permits 2 -- echo !")
                        .succeed()
                        .strip())
                .isEqualTo("text!");
        assertThat(failing(1, "fencegate run --lock t/ --shared -- fencegate rm t/a"))
                .contains("exclusive lease");
        assertThat(paths()).containsExactly("t/a");
    }
}
