package io.fencegate.storage;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.PATH_CONFLICT;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.DamagedStateException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.testing.DirectStore;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. Results are read back with the store's own client. */
public abstract class FileStoreContract {
    protected static final FilePath PATH = new FilePath("reports/stock.json");
    protected static final Fence OLD = new Fence(1_798_000_000_000_001L, "old-lease", "A");
    protected static final Fence NEW = new Fence(1_798_000_000_000_002L, "new-lease", "wörker/.日本");

    protected DirectStore direct;
    protected FileStore store;

    protected abstract DirectStore.Kind kind();

    protected abstract FileStore open(DirectStore root);

    /** Gives {@link #PATH} protections that are not the default, with the store's own client. */
    protected abstract void protect() throws IOException;

    /** The protections of {@link #PATH}, as the store's own client shows them. */
    protected abstract Object protections() throws IOException;

    /** Changes one protection of {@link #PATH}, and neither its bytes nor its ETag. */
    protected abstract void tighten() throws IOException;

    /** Replaces a JSON document that the store keeps about {@link #PATH}, and gives the name under which it is found. */
    protected abstract String overwriteState(String json) throws IOException;

    @BeforeEach
    void openOnAFreshRoot() {
        direct = kind().fresh();
        store = open(direct);
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    /** Lets something happen between the two steps of a change. */
    protected static <T> T commitAfter(StagedChange<T> staged, Runnable meanwhile) {
        meanwhile.run();
        return staged.commit();
    }

    protected Written write(FilePath path, Fence fence, String text) {
        return stageAndCommit(() ->
                store.stageWrite(path, fence, NewVersion.of(text.getBytes(UTF_8), By.WRITE), ChangeCondition.NONE));
    }

    /** As the gateway does it, without the lease check. */
    public static <T> T stageAndCommit(Supplier<StagedChange<T>> stage) {
        StagedChange<T> staged = stage.get();
        try {
            return staged.commit();
        } catch (RefusedException refused) {
            if (!refused.is(WRITE_CONFLICT) || !staged.restsOnCache()) {
                throw refused;
            }
            return stage.get().commit();
        }
    }

    protected String read(FilePath path, Span span) throws IOException {
        try (OpenFile file = store.open(path, span).orElseThrow()) {
            return new String(file.content().readAllBytes(), UTF_8);
        }
    }

    protected static void assertRefused(ProblemCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }

    protected void reopen() {
        store.close();
        store = open(direct);
    }

    protected List<String> list(String prefix) {
        return ListingProperty.allPages(store::list, new ListRequest(prefix, false, "", 1000));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plain.txt",
                "a b/c+d %20%.txt",
                "日本語/résumé 😀",
                "q?x=1&y#z;v=*[]{}\\\"'<>|",
                " edge /dots../.hidden",
                "a/_fencegate"
            })
    void aFileIsAPlainFileUnderItsOwnName(String name) {
        assertThat(write(new FilePath(name), OLD, "content").created()).isTrue();

        assertThat(direct.text(name)).contains("content");
        assertThat(list("")).containsExactly(name);

        store.stageDelete(new FilePath(name), OLD, By.DELETE, ChangeCondition.NONE)
                .commit();
        assertThat(direct.text(name)).isEmpty();
    }

    @Test
    void aFileThatWasPutThereDirectlyNeedsNoImport() throws IOException {
        direct.write(PATH.value(), "0123456789");

        store.raise(PATH, OLD);
        FileInfo before = store.stat(PATH).orElseThrow();
        assertThat(read(PATH, new Span(2, 3))).isEqualTo("234");
        assertThat(before.size()).isEqualTo(10);
        assertThat(before.stamp()).isNull();

        Written written = write(PATH, OLD, "");
        assertThat(written.created()).isFalse();
        assertThat(written.etag())
                .isNotEqualTo(before.etag())
                .isEqualTo(store.stat(PATH).orElseThrow().etag());
        assertThat(direct.text(PATH.value())).contains("");
    }

    @Test
    void theEtagChangesEvenWhenTheBytesDoNot() {
        String first = write(PATH, OLD, "same").etag();
        String second = write(PATH, OLD, "same").etag();
        direct.write(PATH.value(), "replaced directly");

        assertThat(List.of(first, second, store.stat(PATH).orElseThrow().etag()))
                .doesNotHaveDuplicates();
    }

    @Test
    void metadataAndFencesOutliveTheProcess() {
        Map<ContentHeader, String> headers =
                Map.of(ContentHeader.TYPE, "text/CSV; Charset=\"utf-8\"", ContentHeader.ENCODING, "gzip");
        Map<String, String> metadata = Map.of("team", "HR");
        String etag = store.stageWrite(
                        PATH,
                        NEW,
                        new NewVersion(
                                new Body.Bytes(new byte[3]),
                                new AttributeChanges(headers, metadata),
                                "receipt",
                                List.of(),
                                By.WRITE),
                        ChangeCondition.NONE)
                .commit()
                .etag();
        reopen();

        FileInfo info = store.stat(PATH).orElseThrow();
        assertThat(List.of(
                        info.attributes(),
                        info.etag(),
                        info.stamp().receipt(),
                        info.stamp().created()))
                .containsExactly(new Attributes(headers, metadata), etag, "receipt", true);
        assertThat(store.fence(PATH)).contains(NEW);
    }

    @Test
    void aReadOfAnAbsentFileShutsOlderTokensOut() {
        store.raise(PATH, NEW);

        assertThatThrownBy(() -> write(PATH, OLD, "late"))
                .isInstanceOfSatisfying(
                        RefusedException.class, e -> assertThat(e.fence()).isEqualTo(NEW.number()));
        assertRefused(STALE_TOKEN, () -> store.raise(PATH, OLD));
        assertRefused(
                STALE_TOKEN,
                () -> store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE)
                        .commit());
        assertRefused(STALE_TOKEN, () -> write(PATH, new Fence(NEW.number(), "same-number-other-lease", ""), "late"));
        assertThat(direct.text(PATH.value())).isEmpty();
    }

    @Test
    void theFenceOutlivesTheFile() {
        write(PATH, OLD, "first");
        store.stageDelete(PATH, NEW, By.DELETE, ChangeCondition.NONE).commit();
        reopen();

        assertRefused(STALE_TOKEN, () -> write(PATH, OLD, "late"));
        assertThat(direct.text(PATH.value())).isEmpty();
        assertThat(write(PATH, NEW, "again").created()).isTrue();
    }

    @Test
    void aChangeThatPausesAfterItsLastCheckIsRefused() {
        FilePath other = new FilePath("other");
        write(PATH, OLD, "first");
        write(other, OLD, "first");

        assertRefused(
                STALE_TOKEN,
                () -> commitAfter(
                        store.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE),
                        () -> store.raise(PATH, NEW)));
        assertRefused(
                STALE_TOKEN,
                () -> commitAfter(
                        store.stageDelete(other, OLD, By.DELETE, ChangeCondition.NONE),
                        () -> write(other, NEW, "second")));

        assertThat(direct.text(PATH.value())).contains("first");
        assertThat(direct.text("other")).contains("second");
    }

    @Test
    void ofTwoOverlappingWritesUnderOneLeaseTheSlowerIsAConflict() {
        write(PATH, OLD, "first");
        StagedChange<Written> slower =
                store.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE);
        write(PATH, OLD, "quicker");

        assertRefused(WRITE_CONFLICT, slower::commit);
        assertThat(direct.text(PATH.value())).contains("quicker");
    }

    @Test
    void aStagedChangeIsUnseenUntilItsOneCommit() {
        write(PATH, OLD, "first");
        StagedChange<Written> write =
                store.stageWrite(PATH, OLD, NewVersion.of("second".getBytes(UTF_8), By.WRITE), ChangeCondition.NONE);
        assertThat(direct.text(PATH.value())).contains("first");
        write.commit();
        StagedChange<Boolean> delete = store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE);

        assertThatThrownBy(write::commit).isInstanceOf(IllegalStateException.class);
        assertThat(direct.text(PATH.value())).contains("second");
        assertThat(delete.commit()).isTrue();
        assertThat(store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE).commit())
                .isFalse();
    }

    @Test
    void whateverAConditionThrowsItHasRaisedTheFenceAndSeenTheRealFile() {
        direct.write(PATH.value(), "existing");
        NewVersion version = NewVersion.of("late".getBytes(UTF_8), By.WRITE);
        StagedChange<Written> late = store.stageWrite(PATH, OLD, version, current -> {
            if (current == null) {
                throw NOT_FOUND.because("absent");
            }
        });

        assertThatThrownBy(() -> store.stageWrite(PATH, NEW, version, current -> {
                    throw new IllegalStateException("a repeat");
                }))
                .hasMessage("a repeat");

        assertThatThrownBy(late::commit).hasMessageContaining("stale");
        assertThat(direct.text(PATH.value())).contains("existing");
    }

    @Test
    void aReadUnderTheSameLeaseDisturbsNoWrite() {
        stageAndCommit(() -> {
            StagedChange<Written> staged =
                    store.stageWrite(PATH, OLD, NewVersion.of("mine".getBytes(UTF_8), By.WRITE), ChangeCondition.NONE);
            store.raise(PATH, OLD);
            return staged;
        });

        assertThat(direct.text(PATH.value())).contains("mine");
    }

    @Test
    void aDiscardedChangeOrAFailedBodyChangesNothing() {
        String etag = write(PATH, OLD, "first").etag();

        InputStream cutOff = new SequenceInputStream(new ByteArrayInputStream(new byte[9 << 20]), new InputStream() {
            @Override
            public int read() {
                throw BAD_REQUEST.because("cut off");
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                return read();
            }
        });

        store.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE)
                .close();
        store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE).close();
        assertRefused(
                BAD_REQUEST,
                () -> store.stageWrite(PATH, OLD, streamed(cutOff), ChangeCondition.NONE)
                        .commit());

        assertThat(store.stat(PATH).orElseThrow().etag()).isEqualTo(etag);
        assertThat(direct.text(PATH.value())).contains("first");
    }

    protected static NewVersion streamed(InputStream content) {
        return new NewVersion(new Body.Streamed(content, -1), AttributeChanges.NONE, null, List.of(), By.WRITE);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8 << 20, (41 << 20) + 7})
    void aBodyOfUnknownLengthArrivesWhole(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);

        store.stageWrite(PATH, OLD, streamed(new ByteArrayInputStream(bytes)), ChangeCondition.NONE)
                .commit();

        assertThat(Arrays.mismatch(direct.read(PATH.value()).orElseThrow(), bytes))
                .isEqualTo(-1);
    }

    @Test
    void aFileAndAFolderCannotShareAName() {
        write(new FilePath("a/b/file"), OLD, "inner");

        assertRefused(PATH_CONFLICT, () -> write(new FilePath("a"), OLD, "above"));
        assertRefused(PATH_CONFLICT, () -> write(new FilePath("a/b/file/c/d"), OLD, "below"));
        assertThat(store.stat(new FilePath("a"))).isEmpty();
        assertThat(store.open(new FilePath("a/b/file/c"), Span.ALL)).isEmpty();
        store.stageDelete(new FilePath("a"), OLD, By.DELETE, ChangeCondition.NONE)
                .commit();
        assertThat(direct.text("a/b/file")).contains("inner");

        store.stageDelete(new FilePath("a/b/file"), OLD, By.DELETE, ChangeCondition.NONE)
                .commit();
        write(new FilePath("a"), OLD, "now there is room");
        assertThat(direct.text("a")).contains("now there is room");
    }

    @Test
    void aSegmentThatTheStoreCannotHoldGetsNoFence() {
        FilePath tooLong = new FilePath("é".repeat(128));

        assertRefused(BAD_PATH, () -> write(tooLong, OLD, "x"));
        assertThat(store.fence(tooLong)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void everyPageSizeListsTheTrueContents(int seed) {
        ListingProperty.check(seed, direct, store, store::list);
    }

    @Test
    void aListingNamesWhatItCannotServeAndHidesOnlyFencegatesOwnState() {
        write(new FilePath("d/file"), OLD, "abc");
        for (String name : List.of("d/tab\there", "d/_fencegate/fences/x", "e/_fencegate/mine")) {
            direct.write(name, "x");
        }

        ListPage all = store.list(new ListRequest("", false, "", 9));
        assertThat(all.files())
                .extracting(file -> file.path() + " " + file.size())
                .containsExactly("d/file 3", "e/_fencegate/mine 1");
        assertThat(all.skipped()).containsExactly("d/tab\there");
        assertThat(store.list(new ListRequest("d/", true, "", 9)).folders()).isEmpty();
        assertThat(store.list(new ListRequest("e/", true, "", 9)).folders()).containsExactly("e/_fencegate/");
        assertThat(Stream.of(
                                "_fencegate",
                                "_fencegate/",
                                "d/_fencegate/fences/",
                                "../",
                                "/",
                                "d//",
                                "d/file/",
                                "nothing/")
                        .flatMap(prefix -> list(prefix).stream()))
                .isEmpty();
        assertRefused(BAD_REQUEST, () -> store.list(new ListRequest("d/", false, "made up", 9)));
    }

    @Test
    void editKeysCommitWithTheirWriteAndOutliveTheFile() {
        Function<String, NewVersion> keyed =
                key -> new NewVersion(new Body.Bytes(new byte[1]), AttributeChanges.NONE, null, List.of(key), By.WRITE);
        store.stageWrite(PATH, OLD, keyed.apply("first"), ChangeCondition.NONE).commit();
        assertRefused(
                STALE_TOKEN,
                () -> commitAfter(
                        store.stageWrite(PATH, OLD, keyed.apply("refused"), ChangeCondition.NONE),
                        () -> store.raise(PATH, NEW)));
        store.stageWrite(PATH, NEW, keyed.apply("second"), ChangeCondition.NONE).commit();
        write(PATH, NEW, "a plain write");
        store.stageDelete(PATH, NEW, By.DELETE, ChangeCondition.NONE).commit();
        reopen();

        assertThat(store.editKeys(PATH, NEW).keys()).containsExactly("first", "second");
        assertRefused(
                WRITE_CONFLICT,
                () -> store.stageWrite(PATH, NEW, keyed.apply("first"), ChangeCondition.NONE)
                        .commit());
    }

    @Test
    void anEditIsRefusedIfAKeyHasBeenForgottenSinceItsWriterLooked() {
        BiFunction<List<String>, Long, NewVersion> keyed = (keys, mark) ->
                new NewVersion(new Body.Bytes(new byte[1]), AttributeChanges.NONE, null, keys, mark, By.WRITE);
        List<String> many =
                IntStream.range(0, EditKeys.WINDOW + 2).mapToObj(i -> "key" + i).toList();
        store.stageWrite(PATH, OLD, keyed.apply(many, 0L), ChangeCondition.NONE).commit();
        reopen();

        assertRefused(
                WRITE_CONFLICT,
                () -> store.stageWrite(PATH, OLD, keyed.apply(List.of("key1"), 1L), ChangeCondition.NONE)
                        .commit());
        store.stageWrite(PATH, OLD, keyed.apply(List.of("new"), 2L), ChangeCondition.NONE)
                .commit();

        assertThat(store.editKeys(PATH, OLD).mark()).isEqualTo(EditKeys.WINDOW + 3);
    }

    @Test
    void racingHoldersLoseNoUpdate() {
        AtomicLong numbers = new AtomicLong();
        Set<String> acknowledged = ConcurrentHashMap.newKeySet();
        Set<String> refused = ConcurrentHashMap.newKeySet();
        write(PATH, new Fence(numbers.incrementAndGet(), "lease", ""), "start");
        ExecutorService holders = Executors.newFixedThreadPool(3);
        IntStream.range(0, 60)
                .mapToObj(turn -> CompletableFuture.runAsync(
                        () -> {
                            Fence fence = new Fence(numbers.incrementAndGet(), "lease", "");
                            try {
                                store.raise(PATH, fence);
                                write(PATH, fence, read(PATH, Span.ALL) + "," + turn);
                                acknowledged.add("" + turn);
                            } catch (ProblemException | IOException e) {
                                if (!(e instanceof ProblemException problem && problem.is(OUTCOME_UNKNOWN))) {
                                    refused.add("" + turn);
                                }
                            }
                        },
                        holders))
                .toList()
                .forEach(CompletableFuture::join);
        holders.shutdown();

        assertThat(acknowledged).isNotEmpty();
        assertThat(direct.text(PATH.value()).orElseThrow().split(",", -1))
                .containsAll(acknowledged)
                .noneMatch(refused::contains);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"format\":1}",
                "{\"format\":1,\"path\":\"reports/stock.json\",\"nonce\":\"\",\"editKeys\":{\"keys\":[]},\"fence\":{\"lease\":\"\",\"owner\":\"\"}}",
                "{\"format\":\"x\"}",
                "null",
                "{"
            })
    void damagedStateIsNamedAndHarmsOnlyItsOwnPath(String json) throws IOException {
        write(PATH, OLD, "first");
        String name = overwriteState(json);
        reopen();

        assertThatThrownBy(() -> write(PATH, NEW, "x"))
                .isInstanceOf(DamagedStateException.class)
                .hasMessageContaining(name);
        assertThat(direct.text(PATH.value())).contains("first");
        assertThat(write(new FilePath("other"), NEW, "x").created()).isTrue();
    }

    @Test
    void stateOfANewerFormatIsRefused() throws IOException {
        write(PATH, OLD, "first");
        overwriteState("{\"format\":99}");
        reopen();

        assertThatThrownBy(() -> write(PATH, NEW, "x"))
                .isInstanceOf(DamagedStateException.class)
                .hasMessageContaining("format 99");
        assertThatThrownBy(() -> store.stageDelete(PATH, NEW, By.DELETE, ChangeCondition.NONE)
                        .commit())
                .hasMessageContaining("Upgrade");
    }

    @Test
    void aWriteKeepsTheStoresOwnProtections() throws IOException {
        direct.write(PATH.value(), "old");
        Object standard = protections();
        protect();
        Object wanted = protections();

        write(PATH, OLD, "small");
        assertThat(protections()).isNotEqualTo(standard).isEqualTo(wanted);

        store.stageWrite(
                        PATH, OLD, streamed(new ByteArrayInputStream("streamed".getBytes(UTF_8))), ChangeCondition.NONE)
                .commit();
        assertThat(protections()).isEqualTo(wanted);
        assertThat(read(PATH, Span.ALL)).isEqualTo("streamed");
    }

    @Test
    void protectionsThatChangeAfterAReadAreKept() throws IOException {
        write(PATH, OLD, "first");
        store.raise(PATH, NEW);
        read(PATH, Span.ALL);
        tighten();
        Object wanted = protections();

        write(PATH, NEW, "second");

        assertThat(protections()).isEqualTo(wanted);
    }

    @Test
    void protectionsThatChangeDuringAnUploadRefuseIt() {
        write(PATH, OLD, "first");
        InputStream slow = new FilterInputStream(InputStream.nullInputStream()) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                tighten();
                return -1;
            }
        };

        assertRefused(
                WRITE_CONFLICT,
                () -> store.stageWrite(PATH, OLD, streamed(slow), ChangeCondition.NONE)
                        .commit());

        assertThat(direct.text(PATH.value())).contains("first");
    }

    @Test
    void aNewCopyGetsItsSourcesProtectionsAndAReplacedFileKeepsItsOwn() throws IOException {
        FilePath spare = new FilePath("reports/spare.json");
        write(PATH, OLD, "secret");
        protect();
        Object before = protections();
        Optional<String> text = direct.text(PATH.value());

        store.stageCopy(CopySource.of(PATH), spare, OLD, null, By.WRITE, ChangeCondition.NONE)
                .commit();
        stageAndCommit(() -> store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE));
        stageAndCommit(() -> store.stageCopy(CopySource.of(spare), PATH, OLD, null, By.WRITE, ChangeCondition.NONE));
        assertThat(direct.text(PATH.value())).isEqualTo(text);
        assertThat(protections()).isEqualTo(before);

        tighten();
        Object own = protections();
        stageAndCommit(() -> store.stageCopy(CopySource.of(spare), PATH, OLD, null, By.WRITE, ChangeCondition.NONE));
        assertThat(protections()).isEqualTo(own).isNotEqualTo(before);
    }

    @Test
    void anEndedFenceShutsOutItsOwnTokenAndNoNewerOne() {
        StagedChange<Written> late =
                store.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE);

        store.raise(PATH, OLD.ended());

        assertThatThrownBy(late::commit).isInstanceOfAny(RefusedException.class, CommitUnknownException.class);
        assertThatThrownBy(() -> store.raise(PATH, OLD)).hasMessageContaining("its lease has ended");
        assertThat(direct.text(PATH.value())).isEmpty();
        assertThat(write(PATH, NEW, "newer").created()).isTrue();
    }

    @Test
    void aRootKeepsItsIdAndNoOtherRootHasIt() {
        String id = store.markRoot();
        store.close();

        store = open(direct);

        assertThat(store.markRoot()).isEqualTo(id);
        try (FileStore other = open(kind().fresh())) {
            assertThat(other.markRoot()).isNotEqualTo(id);
        }
    }

    @Test
    void aListingAReadAndTheWriteTellOneEtagWhichChangesWithTheBytes() {
        direct.write("found/there", "by another tool");
        List<String> written = Stream.of("one", "two", "six")
                .map(text -> write(PATH, OLD, text).listedEtag())
                .toList();

        List<ListPage.Entry> listed =
                store.list(new ListRequest("", false, "", 9, "", true)).files();

        assertThat(written)
                .doesNotHaveDuplicates()
                .endsWith(store.stat(PATH).orElseThrow().listedEtag());
        assertThat(listed)
                .hasSize(2)
                .allSatisfy(file -> assertThat(file.listedEtag())
                        .isNotEmpty()
                        .isEqualTo(store.stat(new FilePath(file.path()))
                                .orElseThrow()
                                .listedEtag()));
    }
}
