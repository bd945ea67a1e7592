package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Secrets;
import io.fencegate.protocol.SetupException;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreContract;
import io.fencegate.storage.Span;
import io.fencegate.storage.Stamp;
import io.fencegate.testing.DirectStore;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStoreTest extends FileStoreContract {
    @Override
    protected DirectStore.Kind kind() {
        return DirectStore.Kind.LOCAL;
    }

    @Override
    protected FileStore open(DirectStore root) {
        return LocalStore.open(Path.of(root.location()));
    }

    private Path root() {
        return Path.of(direct.location());
    }

    @Test
    void aSecondOwnerIsRefused() {
        assertThatThrownBy(() -> open(direct))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("Another Fencegate");
    }

    @Test
    void linksAreNeitherFollowedNorListed(@TempDir Path outside) throws IOException {
        Files.writeString(outside.resolve("secret"), "outside");
        Files.createSymbolicLink(root().resolve("folder"), outside);
        Files.createSymbolicLink(root().resolve("file"), outside.resolve("secret"));

        assertRefused(BAD_PATH, () -> store.open(new FilePath("file"), Span.ALL));
        assertRefused(BAD_PATH, () -> write(new FilePath("folder/secret"), OLD, "x"));
        assertThat(store.list("", "", 9)).isEmpty();
        assertThat(store.list("folder/", "", 9)).isEmpty();
        assertThat(outside.resolve("secret")).hasContent("outside");
    }

    @Test
    void aReplacedFileKeepsItsPermissions() throws IOException {
        direct.write("private", "old");
        Files.setPosixFilePermissions(root().resolve("private"), PosixFilePermissions.fromString("r--r-----"));

        write(new FilePath("private"), OLD, "new");

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(root().resolve("private"))))
                .isEqualTo("r--r-----");
    }

    @Test
    void aWriteKilledBetweenItsRecordAndItsRenameLeavesNoTrace() throws IOException {
        String etag = write(PATH, OLD, "first").etag();
        store.close();
        PathRecords records = PathRecords.recover(root().resolve("_fencegate"));
        PathRecords.Staged staged = records.stage(PATH, "killed");
        Files.writeString(staged.file(), "other");
        var metadata = PathRecord.Metadata.of(new Stamp("killed", false, null), Attributes.NONE, 5);
        staged.announce(records.read(PATH).orElseThrow().withPending(new PathRecord.Pending(metadata, List.of("key"))));

        store = open(direct);

        assertThat(store.stat(PATH).orElseThrow().etag()).isEqualTo(etag);
        assertThat(store.editKeys(PATH, OLD).keys()).isEmpty();
        assertThat(root().resolve("_fencegate/staging")).isEmptyDirectory();
    }

    @Override
    protected String overwriteState(String json) {
        String hash = Secrets.sha256Hex(PATH.value());
        String record = "_fencegate/fences/" + hash.substring(0, 2) + "/" + hash + ".json";
        direct.write(record, json);
        direct.write("_fencegate/staging/" + hash + ".killed", "");
        return record;
    }

    @Test
    void whereNamesAreFoldedOnlyOneSpellingReachesAFile() throws IOException {
        try (FileSystem macOs = Jimfs.newFileSystem(Configuration.osX())) {
            Path root =
                    Files.createDirectories(macOs.getPath("/files/_fencegate")).getParent();
            Files.writeString(Files.createDirectory(root.resolve("Docs")).resolve("caf\u00e9"), "x");
            FileTree tree = FileTree.at(root);

            assertThat(tree.stat(new FilePath("Docs/caf\u00e9"))).isPresent();
            for (String alias : List.of(
                    "docs/caf\u00e9", "Docs/CAF\u00e9", "Docs/cafe\u0301", "docs/new", "_FENCEGATE/owner.lock")) {
                assertRefused(BAD_PATH, () -> tree.locate(new FilePath(alias)));
            }
        }
    }
}
