package io.fencegate.storage.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.CollectorContract;
import io.fencegate.storage.FileStore;
import io.fencegate.testing.DirectStore;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HdfsCollectorTest extends CollectorContract {
    @Override
    protected DirectStore.Kind kind() {
        return DirectStore.Kind.HDFS;
    }

    @Override
    protected FileStore open(DirectStore root) {
        return HdfsStore.open(root.location(), Duration.ofSeconds(10), MemoryBudget.ofHeap());
    }

    private DirectStore.InHdfs hdfs() {
        return (DirectStore.InHdfs) direct;
    }

    @Override
    protected long stateSize() throws IOException {
        return hdfs().fileSystem()
                .getContentSummary(hdfs().path(FilePath.RESERVED))
                .getFileAndDirectoryCount();
    }

    @Override
    protected int fixedFolders() {
        return 0;
    }

    @Test
    void whatADeadGatewayStagedBesideALiveFileIsCleared() throws IOException {
        stage(PART).commit();
        long clean = stateSize();
        var unused = stage(PART);
        assertThat(stateSize()).isGreaterThan(clean);

        assertThat(collect()).isZero();

        assertThat(stateSize()).isEqualTo(clean);
        assertThat(store.stat(PART)).isPresent();
    }

    @Test
    void fencesWithoutALabelAreCollectedOnlyIfTheyHaveNoFileAndNoEditKey() throws IOException {
        FilePath absent = new FilePath("t/absent");
        FilePath edited = new FilePath("t/edited");
        stage(PART).commit();
        stage(absent).commit();
        stage(edited, "key").commit();
        delete(absent);
        delete(edited);
        for (FilePath path : List.of(PART, absent, edited)) {
            hdfs().fileSystem().removeXAttr(hdfs().path(Claim.fenceFolder(path)), "user.fencegate");
        }

        assertThat(collect()).isOne();

        assertThat(Stream.of(PART, absent, edited)
                        .filter(path -> store.fence(path).isPresent()))
                .containsExactly(PART, edited);
    }
}
