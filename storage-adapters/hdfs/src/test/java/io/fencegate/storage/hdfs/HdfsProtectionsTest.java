package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.MiniHdfs;
import io.fencegate.testing.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Folders as a shared cluster has them. The right value is what a direct create by the same user gives. */
@Tag("slow")
class HdfsProtectionsTest {
    private static final Fence FENCE = new Fence(1, "lease", "");

    private final DirectStore.InHdfs direct =
            (DirectStore.InHdfs) DirectStore.at(MiniHdfs.largerCluster() + "/" + Scratch.unique("data"), "");
    private final DistributedFileSystem fs = direct.fileSystem();

    static String describe(DirectStore.InHdfs direct, String name) throws IOException {
        DistributedFileSystem fs = direct.fileSystem();
        var file = direct.path(name);
        FileStatus status = fs.getFileStatus(file);
        Map<String, String> attributes = new TreeMap<>();
        fs.getXAttrs(file).forEach((key, value) -> attributes.put(key, Arrays.toString(value)));
        attributes.remove("user.fencegate");
        return List.of(
                        status.getPermission(),
                        fs.getAclStatus(file),
                        status.getReplication(),
                        status.getBlockSize(),
                        String.valueOf(((HdfsFileStatus) status).getErasureCodingPolicy()),
                        fs.getStoragePolicy(file).getName(),
                        attributes)
                .toString();
    }

    private void write(String path, byte[] bytes) {
        try (FileStore store = HdfsStore.open(direct.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap())) {
            store.stageWrite(new FilePath(path), FENCE, NewVersion.of(bytes, By.WRITE), ChangeCondition.NONE)
                    .commit();
        }
    }

    private void writeAsUser(String path) {
        UserGroupInformation.createRemoteUser("gateway").doAs((PrivilegedAction<Boolean>) () -> {
            write(path, new byte[1]);
            return true;
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "default:user::rwx,default:group::r-x,default:other::---",
                "default:user::rwx,default:user:auditor:r-x,default:group::rwx,default:group:pay:rw-,default:other::---",
                "user:auditor:r-x"
            })
    void aNewFileGetsWhatADirectCreateInItsFolderGives(String acl) throws IOException {
        fs.mkdirs(direct.path("hr"));
        fs.mkdirs(direct.path("open"));
        fs.modifyAclEntries(direct.path(""), AclEntry.parseAclSpec("default:user:intern:rwx", true));
        fs.setOwner(direct.path("hr"), null, "hr");
        fs.modifyAclEntries(direct.path("hr"), AclEntry.parseAclSpec(acl, true));
        fs.setStoragePolicy(direct.path("hr"), "WARM");

        for (String folder : List.of("hr/", "hr/new/folders/", "open/", "")) {
            write(folder + "through", new byte[1]);
            direct.write(folder + "direct", "x");
            assertThat(describe(direct, folder + "through")).isEqualTo(describe(direct, folder + "direct"));
        }

        write("hr/through", new byte[1]);
        fs.setStoragePolicy(direct.path("hr"), "COLD");
        assertThat(describe(direct, "hr/through")).contains("COLD");
    }

    @Test
    void erasureCodingComesFromTheFolderAndStaysWithTheFile() throws IOException {
        byte[] bytes = new byte[(5 << 20) + 1];
        new Random(1).nextBytes(bytes);
        direct.write("coded/replicated", "old");
        fs.setErasureCodingPolicy(direct.path("coded"), MiniHdfs.ERASURE_CODING);

        write("coded/new", bytes);
        fs.rename(direct.path("coded/new"), direct.path("moved"));
        write("moved", bytes);
        write("coded/replicated", bytes);

        assertThat(describe(direct, "moved")).contains(MiniHdfs.ERASURE_CODING);
        assertThat(describe(direct, "coded/replicated")).doesNotContain(MiniHdfs.ERASURE_CODING);
        try (FileStore store = HdfsStore.open(direct.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap());
                OpenFile file = store.open(new FilePath("moved"), Span.ALL).orElseThrow()) {
            assertThat(Arrays.mismatch(file.content().readAllBytes(), bytes)).isEqualTo(-1);
        }
    }

    @Test
    void aGroupThatTheGatewayIsNotInRefusesTheWrite() throws IOException {
        direct.write("hr/old", "old");
        fs.setOwner(direct.path(""), "gateway", null);
        fs.setOwner(direct.path("hr"), "gateway", "hr");
        fs.setOwner(direct.path("hr/old"), "gateway", "hr");

        for (String path : List.of("hr/old", "hr/new")) {
            assertThatThrownBy(() -> writeAsUser(path))
                    .isInstanceOf(StoreRefusedException.class)
                    .hasMessageContaining("does not belong to hr");
        }
        assertThat(direct.text("hr/old")).contains("old");
        assertThat(direct.text("hr/new")).isEmpty();
    }

    @Test
    void aQuotaOrAClosedFolderRefusesTheWriteAndLeavesNothingStaged() throws IOException {
        fs.mkdirs(direct.path("full"));
        fs.mkdirs(direct.path("closed"));
        fs.setOwner(direct.path(""), "gateway", null);
        fs.setOwner(direct.path("full"), "gateway", null);
        fs.setQuota(direct.path("full"), 1, HdfsConstants.QUOTA_DONT_SET);

        assertThatThrownBy(() -> writeAsUser("full/a"))
                .hasMessageContaining("quota")
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(STORAGE_FULL));
        assertThatThrownBy(() -> writeAsUser("closed/a"))
                .isInstanceOf(StoreRefusedException.class)
                .hasMessageContaining("Permission denied");
        fs.setQuota(direct.path(""), HdfsConstants.QUOTA_DONT_SET, 1);
        assertThatThrownBy(() -> writeAsUser("a"))
                .hasMessageContaining("quota")
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(STORAGE_FULL));

        assertThat(fs.getContentSummary(direct.path("")).getFileCount()).isZero();
    }

    @Test
    void noByteForAnEncryptionZoneIsStagedOutsideIt() throws IOException {
        fs.mkdirs(direct.path("zone"));
        fs.createEncryptionZone(direct.path("zone"), MiniHdfs.ZONE_KEY);
        ByteArrayInputStream secret = new ByteArrayInputStream(new byte[9]);

        try (FileStore store = HdfsStore.open(direct.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap())) {
            NewVersion version =
                    new NewVersion(new Body.Streamed(secret, -1), AttributeChanges.NONE, null, List.of(), By.WRITE);
            assertThatThrownBy(() -> store.stageWrite(new FilePath("zone/a"), FENCE, version, ChangeCondition.NONE)
                            .commit())
                    .isInstanceOf(StoreRefusedException.class)
                    .hasMessageContaining("encryption zone");
        }

        assertThat(secret.available()).isEqualTo(9);
    }

    @Test
    void aRootInsideAnEncryptionZoneWorks() throws IOException {
        fs.mkdirs(direct.path(""));
        fs.createEncryptionZone(direct.path(""), MiniHdfs.ZONE_KEY);

        write("a", "first".getBytes(UTF_8));
        write("a", "second".getBytes(UTF_8));

        assertThat(fs.getFileStatus(direct.path("a")).isEncrypted()).isTrue();
        try (FileStore store = HdfsStore.open(direct.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap());
                OpenFile file = store.open(new FilePath("a"), Span.ALL).orElseThrow()) {
            assertThat(file.content()).hasContent("second");
        }
    }

    @Test
    void othersCannotReadWhatIsStaged() throws IOException {
        fs.mkdirs(direct.path("_fencegate"));

        write("a", new byte[1]);

        assertThat(fs.getFileStatus(direct.path("_fencegate")).getPermission()).hasToString("rwx------");
    }
}
