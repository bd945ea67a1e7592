package io.fencegate.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.internal.Parallel;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a store that removes idle fences must do. */
public abstract class CollectorContract extends StoreTestBase {
    protected static final FilePath PART = new FilePath("t/part");

    private static final Fence FENCE = new Fence(7, "lease", "A");

    /** The files and folders below {@code _fencegate}, as the store's own client counts them. */
    protected abstract long stateSize() throws IOException;

    protected StagedChange<Written> stage(FilePath path, String... editKeys) {
        return store.stageWrite(
                path,
                FENCE,
                new NewVersion(new Body.Bytes(new byte[0]), AttributeChanges.NONE, null, List.of(editKeys), By.WRITE),
                ChangeCondition.NONE);
    }

    protected void delete(FilePath path) {
        store.stageDelete(path, FENCE, By.DELETE, ChangeCondition.NONE).commit();
    }

    protected int collect() {
        Threads.sleep(Duration.ofMillis(20));
        return store.collect(Duration.ZERO, any -> true);
    }

    private long sizeAfterChurn(int files) throws IOException {
        Parallel.forEach(IntStream.range(0, files).iterator(), 4, RuntimeException.class, i -> {
            FilePath path = new FilePath("part-" + files + "-" + i);
            stage(path).commit();
            delete(path);
        });
        assertThat(collect()).isEqualTo(files);
        return stateSize();
    }

    @Test
    @Tag("slow")
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void whatRemainsDoesNotGrowWithTheNumberOfFiles() throws IOException {
        int files = Integer.getInteger("collect.files", 300);
        long few = sizeAfterChurn(3);

        long many = sizeAfterChurn(files);

        System.out.printf("%s: %d entries remain of %d collected files%n", kind(), many, files);
        assertThat(many).isLessThanOrEqualTo(few + fixedFolders());
    }

    /** How many folders the store makes as it goes, and keeps for good. */
    protected abstract int fixedFolders();

    @Test
    void aFenceStaysWhileItIsFreshOrInUse() {
        store.raise(PART, FENCE);

        assertThat(store.collect(Duration.ofHours(1), any -> true)).isZero();
        assertThat(store.collect(Duration.ZERO, fence -> !fence.equals(new IdleFence(PART, FENCE.number()))))
                .isZero();
        assertThat(store.fence(PART)).isPresent();

        assertThat(collect()).isOne();
        assertThat(store.fence(PART)).isEmpty();
        assertThat(stage(PART).commit().created()).isTrue();
    }

    @Test
    void aFenceStaysWhileThereIsAFileOrAnEditKey() {
        FilePath edited = new FilePath("t/edited");
        stage(PART).commit();
        stage(edited, "key").commit();
        delete(edited);

        assertThat(collect()).isZero();

        assertThat(store.fence(PART)).isPresent();
        assertThat(store.editKeys(edited, FENCE).keys()).hasSize(1);
    }

    /** Either would do: the fence stays, or the change is shut out with it. */
    @Test
    void aStagedChangeNeverCommitsWithoutItsFence() {
        try (StagedChange<Written> staged = stage(PART)) {
            if (collect() > 0) {
                assertThatThrownBy(staged::commit)
                        .isInstanceOfAny(RefusedException.class, CommitUnknownException.class);
                assertThat(store.stat(PART)).isEmpty();
            } else {
                staged.commit();
                assertThat(store.fence(PART)).isPresent();
            }
        }
    }
}
