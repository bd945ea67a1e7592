package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.PATH_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreContract;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.ListingProperty;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.Span;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.TreeListing;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
    void linksAreNotFollowedAndAreListedAsSkipped(@TempDir Path outside) throws IOException {
        Files.writeString(outside.resolve("secret"), "outside");
        Files.createSymbolicLink(root().resolve("folder"), outside);
        Files.createSymbolicLink(root().resolve("file"), outside.resolve("secret"));

        assertRefused(BAD_PATH, () -> store.open(new FilePath("file"), Span.ALL));
        assertRefused(BAD_PATH, () -> write(new FilePath("folder/secret"), OLD, "x"));
        ListPage page = store.list(new ListRequest("", false, "", 9));
        assertThat(page.files()).isEmpty();
        assertThat(page.skipped()).isEqualTo(List.of("file", "folder"));
        assertThat(list("folder/")).isEmpty();
        assertThat(outside.resolve("secret")).hasContent("outside");
    }

    /** Python's {@code os} module stands in for setfacl and getfattr. Only root can give a file away. */
    private String python(String path, String code) {
        String prelude = """
                import os, struct, sys
                path = sys.argv[1]
                def acl(*entries): return struct.pack('<I', 2) + b''.join(struct.pack('<HHi', *entry) for entry in entries)
                def give_away(): os.geteuid() or os.chown(path, 4321, 8765)
                auditor = acl((1, 7, -1), (2, 5, 1234), (4, 5, -1), (16, 7, -1), (32, 0, -1))
                """;
        return Child.start("python3", "-c", prelude + code, root().resolve(path).toString())
                .succeed();
    }

    private String describe(String path) {
        return python(
                path,
                "s = os.stat(path); print(oct(s.st_mode), s.st_uid, s.st_gid, [(n, os.getxattr(path, n)) for n in sorted(os.listxattr(path))])");
    }

    @Override
    protected void protect() {
        python(
                PATH.value(),
                "os.setxattr(path, 'user.class', b'\\0\\xff'); os.setxattr(path, 'system.posix_acl_access', auditor); os.chmod(path, 0o550); give_away()");
    }

    @Override
    protected Object protections() {
        return describe(PATH.value());
    }

    @Override
    protected void tighten() throws IOException {
        Files.setPosixFilePermissions(root().resolve(PATH.value()), PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aNewFileGetsWhatADirectCreateInItsFolderGives() throws IOException {
        List<String> folders = List.of("hr/", "hr/new/folders/", "plain/", "private/", "");
        for (String folder : List.of("hr", "plain", "private")) {
            Files.createDirectory(root().resolve(folder));
        }
        python("hr", "give_away(); os.chmod(path, 0o2770); os.setxattr(path, 'system.posix_acl_default', auditor)");
        python("private", "os.setxattr(path, 'system.posix_acl_default', acl((1, 7, -1), (4, 0, -1), (32, 0, -1)))");
        python(
                "_fencegate/staging",
                "give_away(); os.chmod(path, 0o2777); os.setxattr(path, 'system.posix_acl_default', auditor)");
        reopen();

        for (String folder : folders) {
            write(new FilePath(folder + "through"), OLD, "x");
            Files.createFile(root().resolve(folder + "direct"));
            assertThat(describe(folder + "through")).as(folder).isEqualTo(describe(folder + "direct"));
        }
        assertThat(describe("hr/through")).startsWith("0o100660").contains("posix_acl_access");
        assertThat(describe("_fencegate")).startsWith("0o40700");
    }

    @Test
    void newBytesDoNotRunWithTheOldOwnersRights() {
        direct.write("tool", "old");
        python("tool", "os.chmod(path, 0o6755)");

        write(new FilePath("tool"), OLD, "new");

        assertThat(describe("tool")).startsWith("0o100755");
    }

    @Test
    void aWriteKilledBetweenItsRecordAndItsRenameLeavesNoTrace() throws IOException {
        String etag = write(PATH, OLD, "first").etag();
        store.close();
        PathRecords records = PathRecords.recover(root().resolve("_fencegate"));
        PathRecords.Staged staged = records.stage(PATH, "killed");
        Files.writeString(staged.file(), "other");
        var metadata = new PathRecord.Metadata(
                new Stamp("killed", false, null, null), Attributes.NONE.headers(), null, 5, null, null);
        staged.announce(records.read(PATH)
                .orElseThrow()
                .announcing(new PathRecord.Pending(metadata, List.of("key")), ChangeLog.EMPTY));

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

    @Test
    void aCommitThatFailsLeavesNothingStagedAndNoKey() {
        NewVersion keyed =
                new NewVersion(new Body.Bytes(new byte[1]), AttributeChanges.NONE, null, List.of("key"), By.WRITE);

        assertRefused(
                PATH_CONFLICT,
                () -> commitAfter(
                        store.stageWrite(PATH, OLD, keyed, ChangeCondition.NONE),
                        () -> direct.write(PATH + "/below", "")));

        assertThat(root().resolve("_fencegate/staging")).isEmptyDirectory();
        assertThat(store.editKeys(PATH, OLD).keys()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5, 6, 7, 8})
    void aFolderThatOutgrowsItsWindowIsListedWhole(int seed) throws IOException {
        FolderScanner scanner = new FolderScanner(FileTree.at(root()), new SortedNames(200));

        ListingProperty.check(seed, direct, store, request -> TreeListing.list(scanner, request));
    }

    @Test
    void aLargeFolderIsReadOncePerListing() throws IOException {
        for (int i = 1000; i < 4000; i++) {
            Files.createFile(root().resolve("f" + i));
        }
        String cursor = store.list(new ListRequest("", false, "", 10)).cursor();
        direct.write("f1010-new", "");
        Files.delete(root().resolve("f1011"));

        assertThat(store.list(new ListRequest("", false, cursor, 2)).files())
                .extracting(ListPage.Entry::path)
                .containsExactly("f1010", "f1012");
        assertThat(list("")).hasSize(3000).contains("f1010-new");
    }

    @Test
    void aNameThatIsNotUtf8IsListedAsSkipped() {
        python("", "open(path.encode() + b'/M\\xfcller', 'w')");

        assertThat(store.list(new ListRequest("", false, "", 9)).skipped()).containsExactly("M\uFFFDller");
    }

    @Test
    void aCopyWhoseSourceGoesMeanwhileIsRefused() throws IOException {
        write(PATH, OLD, "secret");
        protect();
        ChangeCondition deletingTheSource = none ->
                store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE).commit();

        assertThatThrownBy(() -> store.stageCopy(
                        CopySource.of(PATH), new FilePath("copy"), OLD, null, By.WRITE, deletingTheSource))
                .hasMessageContaining("changed while it was copied");
    }

    @Test
    void aPathThatNowLeadsThroughALinkCanStillBeSettled() throws IOException {
        store.raise(PATH, OLD);
        Files.createSymbolicLink(Path.of(direct.location(), "reports"), Scratch.folder());

        store.raise(PATH, OLD.ended());

        assertThat(store.fence(PATH)).contains(OLD.ended());
    }
}
