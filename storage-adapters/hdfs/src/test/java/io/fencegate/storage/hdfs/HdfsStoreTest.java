package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreContract;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.ListingProperty;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.Written;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.MiniHdfs;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class HdfsStoreTest extends FileStoreContract {
    @Override
    protected DirectStore.Kind kind() {
        return DirectStore.Kind.HDFS;
    }

    @Override
    protected FileStore open(DirectStore root) {
        return HdfsStore.open(root.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap());
    }

    @Override
    protected String overwriteState(String json) throws IOException {
        hdfs().fileSystem().setXAttr(hdfs().path(PATH.value()), "user.fencegate", json.getBytes(UTF_8));
        return "user.fencegate";
    }

    private DirectStore.InHdfs hdfs() {
        return (DirectStore.InHdfs) direct;
    }

    @ParameterizedTest
    @ValueSource(strings = {"12:30.log", "a/.snapshot/b", ".reserved/.inodes/16385"})
    void namesThatHdfsReservesAreBadPaths(String name) {
        assertRefused(BAD_PATH, () -> write(new FilePath(name), OLD, "x"));
        assertThat(list(name + "/")).isEmpty();
    }

    @Override
    protected void protect() throws IOException {
        var fs = hdfs().fileSystem();
        var file = hdfs().path(PATH.value());
        fs.setOwner(file, "alice", "analysts");
        fs.setPermission(file, new FsPermission("460"));
        fs.modifyAclEntries(file, AclEntry.parseAclSpec("user:auditor:r--", true));
        fs.setReplication(file, (short) 2);
        fs.setStoragePolicy(file, "WARM");
        fs.setXAttr(file, "user.class", new byte[] {0, -1});
        fs.setXAttr(file, "trusted.flag", null);
    }

    @Override
    protected Object protections() throws IOException {
        return HdfsProtectionsTest.describe(hdfs(), PATH.value());
    }

    @Override
    protected void tighten() throws IOException {
        hdfs().fileSystem().setPermission(hdfs().path(PATH.value()), new FsPermission("600"));
    }

    @Test
    void aGatewayThatIsNoSuperuserReplacesAReadOnlyFile() throws IOException {
        direct.write("frozen", "old");
        hdfs().fileSystem().setPermission(hdfs().path("frozen"), new FsPermission("444"));
        for (String shared : List.of("", "_fencegate")) {
            hdfs().fileSystem().setPermission(hdfs().path(shared), new FsPermission("777"));
        }

        UserGroupInformation.createRemoteUser("gateway").doAs((PrivilegedAction<Written>) () -> {
            reopen();
            return write(new FilePath("frozen"), OLD, "new");
        });

        FileStatus status = hdfs().fileSystem().getFileStatus(hdfs().path("frozen"));
        assertThat(status.getPermission() + " " + status.getOwner() + " " + status.getLen())
                .isEqualTo("r--r--r-- gateway 3");
    }

    @Test
    void aWarmUpdateRenamesOnlyToRaiseAndToCommit() {
        List<String> calls = recordCalls();
        write(PATH, OLD, "warm");
        calls.clear();

        store.raise(PATH, NEW);
        write(PATH, NEW, "updated");

        assertThat(calls)
                .containsExactly("rename", "list", "status", "metadata", "protections", "create", "label", "rename");
    }

    @Test
    void theClaimOfARaiseServesOneChangeOnly() {
        store.raise(PATH, OLD);

        direct.write(PATH.value(), "original");

        assertRefused(
                WRITE_CONFLICT,
                () -> commitAfter(
                        store.stageWrite(
                                PATH, OLD, NewVersion.of("first".getBytes(UTF_8), By.WRITE), ChangeCondition.NONE),
                        () -> write(PATH, OLD, "second")));
        assertThat(direct.text(PATH.value())).contains("second");
    }

    @Test
    void aClaimThatAnotherGatewayTookIsNotReliedOn() {
        try (FileStore other = open(direct)) {
            store.raise(PATH, OLD);
            other.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE)
                    .commit();
            write(PATH, OLD, "the same token");

            store.raise(PATH, NEW);
            other.raise(PATH, new Fence(NEW.number() + 2, "newest-lease", "D"));
            assertRefused(STALE_TOKEN, () -> write(PATH, NEW, "stale"));
            assertRefused(STALE_TOKEN, () -> store.raise(PATH, new Fence(NEW.number() + 1, "newer-lease", "C")));
        }
        assertThat(direct.text(PATH.value())).contains("the same token");
    }

    @Test
    void aClaimOfANewerFormatIsRefused() throws IOException {
        hdfs().fileSystem().mkdirs(hdfs().path(Claim.fenceFolder(PATH) + "/v2.something"));

        assertThatThrownBy(() -> write(PATH, NEW, "x")).hasMessageContaining("format 2");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5, 6})
    void foldersOfSeveralNameNodePagesAreListedWhole(int seed) {
        store.close();
        direct = DirectStore.at(MiniHdfs.largerCluster() + "/" + Scratch.unique("data"), "");
        store = open(direct);

        ListingProperty.check(seed, direct, store, store::list);
    }

    @Test
    void aPageDeepInALargeFolderSkipsMostOfIt() throws IOException {
        direct = DirectStore.at(MiniHdfs.largerCluster() + "/" + Scratch.unique("data"), "");
        for (int i = 100; i < 400; i++) {
            hdfs().fileSystem().create(hdfs().path("part-" + i)).close();
        }
        List<String> calls = recordCalls();

        assertThat(store.list(new ListRequest("", false, "id\npart-370", 2)).files())
                .extracting(ListPage.Entry::path)
                .containsExactly("part-371", "part-372");
        assertThat(calls).as("of 60 pages").hasSize(3);
    }

    private List<String> recordCalls() {
        List<String> calls = new ArrayList<>();
        Hdfs real = HadoopHdfs.connect(direct.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap());
        store.close();
        store = new HdfsStore(
                (Hdfs) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Hdfs.class}, (proxy, method, arguments) -> {
                            calls.add(method.getName());
                            return method.invoke(real, arguments);
                        }),
                Secrets::random,
                false,
                0);
        return calls;
    }
}
