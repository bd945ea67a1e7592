package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.client.Lease;
import io.fencegate.server.FencegateServer;
import io.fencegate.storage.Digests;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** A file's MD5 and checksum are kept, and nothing that describes its bytes outlives them. */
@ParameterizedClass
@EnumSource(DirectStore.Kind.class)
@Tag("slow")
class DigestsTest {
    private static final String MD5 = "x-amz-meta-md5chksum";
    private static final String CRC32 = "x-amz-checksum-crc32";
    private static final String CRC32_OF_ONE = "emyG8Q==";
    private static final String LARGE = "large".repeat(2 << 20);
    private static S3Rig rig;

    /** It remembers nothing of the writes, where the store allows a second gateway. */
    private static FencegateServer reader;

    @Parameter
    DirectStore.Kind kind;

    private final String file = Scratch.unique("d") + "/f";
    private final S3Api s3 = rig.asKey(rig.admin);

    @BeforeParameterizedClassInvocation
    static void start(DirectStore.Kind kind) {
        rig = new S3Rig(kind);
        reader = kind == DirectStore.Kind.LOCAL ? rig.server : rig.secondGateway();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        if (reader != rig.server) {
            reader.close();
        }
        rig.close();
    }

    private static String md5(String text) {
        return HexFormat.of().formatHex(Digests.newMd5().digest(text.getBytes(UTF_8)));
    }

    private Api.Answer head(String path) {
        return s3.at(reader.uri())
                .send("HEAD", path, "", "User-Agent", "rclone/v1.73.3", "x-amz-checksum-mode", "ENABLED")
                .expect(200);
    }

    /** As rclone finds it, or empty. */
    private String shownMd5(String path) {
        Api.Answer head = head(path);
        String etag = head.header("ETag").replace("\"", "");
        assertThat(etag).matches("[0-9a-f]{32}(-[0-9]+)?");
        return head.header(MD5).isEmpty() && Digests.isLikeMd5(etag)
                ? etag
                : HexFormat.of().formatHex(Base64.getDecoder().decode(head.header(MD5)));
    }

    @Test
    void everyWayToWriteAFileKeepsItsMd5() {
        assertThat(s3.put(file, "one").header("ETag")).isEqualTo('"' + md5("one") + '"');
        assertThat(shownMd5(file)).isEqualTo(md5("one"));
        s3.put(file, LARGE).expect(200);
        assertThat(shownMd5(file)).isEqualTo(md5(LARGE));
        s3.copy(file, file + "2").send().expect(200);
        assertThat(shownMd5(file + "2")).isEqualTo(md5(LARGE));
        String upload = s3.begin(file);
        s3.complete(upload, s3.part(upload, 1, "part")).send().expect(200);
        assertThat(shownMd5(file)).isEqualTo(md5("part"));
        try (Lease lease = rig.lock(file)) {
            lease.write(file, (LARGE + "!").getBytes(UTF_8));
            assertThat(shownMd5(file)).isEqualTo(md5(LARGE + "!"));
            lease.write(file, "a".getBytes(UTF_8));
            lease.append(file, "b".getBytes(UTF_8));
            assertThat(shownMd5(file)).isEqualTo(md5("ab"));
        }
    }

    @Test
    void theMd5ThatAPutAnswersWithWorksInEveryCondition() {
        String first = s3.put(file, "one").header("ETag");
        S3Api other = s3.at(reader.uri());

        assertThat(other.get(file, "If-Match", first).expect(200).header("ETag"))
                .isEqualTo(first);
        other.get(file, "If-None-Match", first).expect(304);
        other.get(file, "Range", "bytes=0-0", "If-Range", first).expect(206);
        other.copy(file, file + "2", "x-amz-copy-source-if-match", first).send().expect(200);
        String second = other.put(file, "two", "If-Match", first).expect(200).header("ETag");
        s3.put(file, "lost update", "If-Match", first).expect(412);
        s3.send("DELETE", file, "", "If-Match", first).expect(412);
        s3.send("DELETE", file, "", "If-Match", second).expect(204);
    }

    @Test
    void aChecksumComesBackWithTheWholeFileAndWithItsCopy() {
        s3.put(file, "one", CRC32, CRC32_OF_ONE).expect(200);
        s3.copy(file, file + "2").send().expect(200);
        s3.copy(file, file + "3", "x-amz-checksum-algorithm", "SHA1").send().expect(200);

        assertThat(head(file + "2").header(CRC32)).isEqualTo(CRC32_OF_ONE);
        assertThat(head(file + "3").header("x-amz-checksum-sha1")).isEqualTo("/gW83NxJKAEngaXxoqd8u1OY4QY=");
        assertThat(s3.get(file).header(CRC32)).isEmpty();
        assertThat(s3.get(file, "x-amz-checksum-mode", "ENABLED", "Range", "bytes=0-1")
                        .header(CRC32))
                .isEmpty();
        Api.Answer attributes = s3.get(file + "?attributes", "x-amz-object-attributes", "ETag,Checksum");
        assertThat(attributes.elements("ETag")).containsExactly(md5("one"));
        assertThat(attributes.elements("ChecksumCRC32")).containsExactly(CRC32_OF_ONE);
    }

    @Test
    void theirPartsCanBeReadOneByOne() {
        String upload = s3.begin(file, "x-amz-checksum-algorithm", "CRC32");
        s3.complete(upload, s3.part(upload, 1, LARGE) + s3.part(upload, 2, "one"))
                .send()
                .expect(200);

        Api.Answer last = s3.at(reader.uri())
                .get(file + "?partNumber=2", "x-amz-checksum-mode", "ENABLED")
                .expect(206);
        assertThat(List.of(last.text(), last.header(CRC32), last.header("x-amz-mp-parts-count")))
                .containsExactly("one", CRC32_OF_ONE, "2");
        assertThat(s3.get(file + "?partNumber=3").outcome()).isEqualTo("400 InvalidPart");
        assertThat(head(file).header(CRC32)).endsWith("-2");
        assertThat(s3.get(file + "?attributes", "x-amz-object-attributes", "ObjectParts")
                        .elements("Size"))
                .containsExactly(Integer.toString(LARGE.length()), "3");
    }

    private void putAsASyncTool() {
        s3.put(
                        file,
                        "one",
                        CRC32,
                        CRC32_OF_ONE,
                        "x-amz-meta-mtime",
                        "1700000000",
                        "x-amz-meta-s3cmd-attrs",
                        "md5:old",
                        "x-amz-meta-team",
                        "hr")
                .expect(200);
    }

    @Test
    void aWriteOrAnEditDropsWhatDescribedTheOldBytes() {
        List<Consumer<Lease>> changes = List.of(
                lease -> lease.write(file, "one!".getBytes(UTF_8)), lease -> lease.append(file, "!".getBytes(UTF_8)));
        for (Consumer<Lease> change : changes) {
            putAsASyncTool();
            try (Lease lease = rig.lock(file)) {
                change.accept(lease);
                assertThat(lease.stat(file).orElseThrow().metadata()).isEqualTo(Map.of("team", "hr"));
            }
            assertThat(head(file).header(CRC32)).isEmpty();
            assertThat(shownMd5(file)).isEqualTo(md5("one!"));
        }
    }

    @Test
    void aChangeAroundTheGatewayThatKeepsTheSizeAndTheMetadataShowsNoOldDigest() throws IOException {
        putAsASyncTool();
        if (rig.store instanceof DirectStore.InHdfs hdfs) {
            hdfs.fileSystem().truncate(hdfs.path(file), 0);
            try (OutputStream out = hdfs.fileSystem().append(hdfs.path(file))) {
                out.write("two".getBytes(UTF_8));
            }
            hdfs.fileSystem().setTimes(hdfs.path(file), 1000, -1);
        } else if (kind.speaksS3()) {
            String key = s3.prefix() + file;
            Map<String, String> metadata = rig.store
                    .s3()
                    .headObject(head -> head.bucket(s3.bucket()).key(key))
                    .metadata();
            rig.store
                    .s3()
                    .putObject(
                            put -> put.bucket(s3.bucket()).key(key).metadata(metadata), RequestBody.fromString("two"));
        } else {
            Files.setLastModifiedTime(
                    Files.writeString(Path.of(rig.store.location(), file), "two"), FileTime.fromMillis(1000));
        }

        assertThat(head(file).header(CRC32)).isEmpty();
        assertThat(shownMd5(file)).isEqualTo(kind.speaksS3() ? md5("two") : "");
        assertThat(head(file).header("x-amz-meta-mtime"))
                .as("on S3, the other tool has stored it again")
                .isEqualTo(kind.speaksS3() ? "1700000000" : "");
    }

    @Test
    void aProgramOnAnAwsSdkSeesOnlyTheMetadataThatItStored() {
        s3.put(file, "one").expect(200);

        assertThat(s3.get(file, "User-Agent", "Boto3/1.43.65").header(MD5)).isEmpty();
    }
}
