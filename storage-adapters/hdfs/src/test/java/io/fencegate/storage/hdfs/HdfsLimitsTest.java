package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.testing.DirectStore;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A NameNode with low limits. Each is a final refusal in HDFS's own words, which no client would repeat. */
@Tag("slow")
class HdfsLimitsTest {
    private static final int ITEMS = 20;
    private static final int BLOCK = 1 << 20;
    private static final String DRAFTS = "_fencegate/drafts";
    private static final Fence FENCE = new Fence(1, "lease", "");

    private static OwnCluster cluster;

    private DirectStore.InHdfs direct;
    private Hdfs hdfs;
    private FileStore store;

    @BeforeAll
    static void startCluster() {
        cluster = new OwnCluster(Map.of(
                "dfs.namenode.fs-limits.max-directory-items", "" + ITEMS,
                "dfs.namenode.fs-limits.max-component-length", "100",
                "dfs.namenode.fs-limits.max-xattr-size", "600",
                "dfs.namenode.fs-limits.max-xattrs-per-inode", "2",
                "dfs.namenode.fs-limits.max-blocks-per-file", "2"));
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @BeforeEach
    void freshRoot() {
        connect(cluster);
    }

    private void connect(OwnCluster to) {
        direct = to.freshRoot();
        hdfs = HadoopHdfs.connect(direct.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap());
        store = new HdfsStore(hdfs, Secrets::random, false, 0);
    }

    @AfterEach
    void disconnect() {
        store.close();
    }

    private void write(String path, int size) {
        store.stageWrite(new FilePath(path), FENCE, NewVersion.of(new byte[size], By.WRITE), ChangeCondition.NONE)
                .commit();
    }

    private void delete(String path) {
        store.stageDelete(new FilePath(path), FENCE, By.DELETE, ChangeCondition.NONE)
                .commit();
    }

    private void fill(String folder) {
        for (int item = hdfs.children(folder, "").nodes().size(); item < ITEMS; item++) {
            hdfs.mkdirs(folder + "/trash." + item);
        }
    }

    private static void assertRefused(ProblemCode code, String reason, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }

    @ParameterizedTest
    @ValueSource(strings = {"full/new", "full/folder/new", "full/old"})
    void aFullFolderRefusesWritesUntilAFileIsDeleted(String path) {
        write("full/old", 1);
        write("full/spare", 1);
        fill("full");

        assertRefused(STORAGE_FULL, "directory item limit", () -> write(path, 2));

        delete("full/spare");
        write(path, 2);
        assertThat(hdfs.status(path).orElseThrow().size()).isEqualTo(2);
    }

    @Test
    void aFullFolderOfFencesRefusesAndLeavesNoDraft() {
        fill(Claim.shard(new FilePath("a")));

        assertRefused(STORAGE_FULL, "directory item limit", () -> write("a", 1));
        assertThat(hdfs.list(DRAFTS).orElseThrow()).isEmpty();
    }

    @Test
    void aFullFolderOfUploadsRefuses() {
        fill("_fencegate/uploads");

        assertRefused(
                STORAGE_FULL,
                "directory item limit",
                () -> store.uploadArea()
                        .put("id", new FilePath("a"), null, Map.of(), new Body.Bytes(new byte[1]), () -> "part"));
    }

    @Test
    void theCollectorClearsAFullFolderOfDrafts() {
        fill(DRAFTS);
        assertRefused(STORAGE_FULL, "directory item limit", () -> write("a", 1));

        store.collect(Duration.ZERO, any -> true);

        assertThat(hdfs.list(DRAFTS).orElseThrow()).isEmpty();
    }

    @Test
    void moreEmptyFoldersCanBeReplacedThanAFolderHasRoomFor() {
        for (int round = 0; round < ITEMS + 5; round++) {
            hdfs.delete("a");
            hdfs.mkdirs("a");
            write("a", 0);
        }

        assertThat(hdfs.list(DRAFTS).orElseThrow()).isEmpty();
    }

    @Test
    void aNameThatIsTooLongIsRefused() {
        String name = "n".repeat(101);

        assertRefused(STORE_REFUSED, "name limit", () -> write(name, 1));
        assertRefused(STORE_REFUSED, "name limit", () -> write(name + "/a", 1));
        assertRefused(STORE_REFUSED, "name limit", () -> store.raise(new FilePath("a"), new Fence(1, "lease", name)));
    }

    @Test
    void aPathThatDoesNotFitAnAttributeIsRefusedAndLeavesNoDraft() {
        assertRefused(STORE_REFUSED, "XAttr is too big", () -> write("folder/".repeat(100) + "a", 1));
        assertThat(hdfs.list(DRAFTS).orElseThrow()).isEmpty();
    }

    @Test
    void aFileWithNoRoomForAnotherAttributeIsRefused() throws IOException {
        direct.write("a", "old");
        direct.fileSystem().setXAttr(direct.path("a"), "user.one", new byte[1]);
        direct.fileSystem().setXAttr(direct.path("a"), "user.two", new byte[1]);

        assertRefused(STORE_REFUSED, "additional XAttr", () -> write("a", 1));
        assertThat(direct.text("a")).contains("old");
    }

    @Test
    void aFileOfTooManyBlocksIsRefused() throws IOException {
        direct.fileSystem()
                .create(direct.path("a"), true, 4096, (short) 1, BLOCK)
                .close();

        assertRefused(STORE_REFUSED, "maximum number of blocks", () -> write("a", 3 * BLOCK));
    }

    @Test
    void aLayoutThatTheNameNodeDoesNotAllowIsRefused() {
        Protections usual = hdfs.protections("", hdfs.status("").orElseThrow());

        assertRefused(STORE_REFUSED, "minimum value", () -> create(usual, 1, 512));
        assertRefused(STORE_REFUSED, "replication factor", () -> create(usual, 600, BLOCK));
    }

    private void create(Protections usual, int replication, int blockSize) {
        var layout = new Hdfs.Layout((short) replication, blockSize, null, (byte) 0);
        hdfs.create(
                "a",
                new Body.Bytes(new byte[1]).open(),
                new Protections(null, usual.group(), usual.permission(), usual.acl(), layout, false, Map.of(), null),
                written -> "{}");
    }

    @Test
    void aNameNodeWithNoRoomForMoreObjectsRefuses() {
        try (OwnCluster small = new OwnCluster(Map.of("dfs.namenode.max.objects", "5"))) {
            disconnect();
            connect(small);

            assertRefused(STORAGE_FULL, "number of objects", () -> write("a", 1));
        }
    }
}
