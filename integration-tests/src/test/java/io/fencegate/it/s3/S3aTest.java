package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Hadoop's S3A, set up from a lease's credentials and nothing else. */
@Tag("slow")
class S3aTest {
    private static FileSystem open(S3Credentials credentials) throws IOException {
        Configuration configuration = new Configuration();
        credentials.hadoopConfiguration().forEach(configuration::set);
        configuration.set("fs.s3a.multipart.size", "5M");
        configuration.set("fs.s3a.multipart.threshold", "5M");
        configuration.set("fs.s3a.buffer.dir", Scratch.folder().toString());
        return FileSystem.get(URI.create("s3a://" + credentials.bucket()), configuration);
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void aJobWritesRenamesAndDeletesUntilItsLeaseEnds(DirectStore.Kind kind) throws IOException {
        byte[] bytes = S3Rig.random(11 << 20);
        try (S3Rig rig = new S3Rig(kind);
                Fencegate team = Fencegate.builder(List.of(rig.server.uri()))
                        .apiKey(rig.team)
                        .build()) {
            Lease lease = team.lock("team/a/").acquire();
            S3Credentials credentials = lease.s3Credentials();
            Path table = new Path("/" + credentials.prefix() + "team/a");
            try (FileSystem fs = open(credentials)) {
                fs.mkdirs(new Path(table, "_temporary/0"));
                try (OutputStream out = fs.create(new Path(table, "_temporary/0/day=1/part-0"), false)) {
                    out.write(bytes);
                }
                fs.create(new Path(table, "_temporary/0/empty")).close();
                assertThat(fs.rename(new Path(table, "_temporary/0/day=1"), new Path(table, "day=1")))
                        .isTrue();
                assertThat(fs.delete(new Path(table, "_temporary"), true)).isTrue();

                assertThat(rig.store.read("team/a/day=1/part-0").orElseThrow()).isEqualTo(bytes);
                assertThat(fs.listStatus(table))
                        .extracting(status -> status.getPath().getName())
                        .containsExactly("day=1");
                try (FSDataInputStream in = fs.open(new Path(table, "day=1/part-0"))) {
                    in.seek(7 << 20);
                    assertThat(in.readAllBytes()).isEqualTo(Arrays.copyOfRange(bytes, 7 << 20, bytes.length));
                }
                OutputStream late = fs.create(new Path(table, "day=1/part-0"));

                rig.revoke(lease);

                assertThatThrownBy(late::close)
                        .isInstanceOf(AccessDeniedException.class)
                        .hasMessageContaining("Take a new lease");
                assertThatThrownBy(() -> fs.delete(table, true)).isInstanceOf(AccessDeniedException.class);
            }
            try (FileSystem next = open(team.lock("team/a/").acquire().s3Credentials())) {
                assertThat(next.getFileStatus(new Path(table, "day=1/part-0")).getLen())
                        .isEqualTo(bytes.length);
            }
        }
    }

    @Test
    void aTableThatS3aHasMarkedInTheBucketItselfCanBeRenamedAndDeleted() throws IOException {
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            Stream.of("t/", "t/empty/", "t/day=1/", "t/day=2/", "t/day=2/hour=1/", "outside/")
                    .forEach(marker -> rig.store.write(marker, ""));
            Stream.of("t/day=1/part", "t/day=2/hour=1/part").forEach(path -> rig.store.write(path, "x"));
            Lease lease = rig.lock("t/");
            try (FileSystem fs = open(lease.s3Credentials())) {
                assertThat(fs.listStatus(new Path("/data/t/empty"))).isEmpty();

                fs.rename(new Path("/data/t/day=1"), new Path("/data/t/day=3"));
                fs.rename(new Path("/data/t/empty"), new Path("/data/t/day=3/empty"));
                fs.delete(new Path("/data/t/day=2"), true);

                assertThat(fs.listStatus(new Path("/data/t")))
                        .extracting(status -> status.getPath().getName())
                        .containsExactly("day=3");
            }
            rig.asLease(lease).send("DELETE", "t/", "").expect(204);
            assertThat(rig.asLease(lease).send("DELETE", "outside/", "").outcome())
                    .isEqualTo("403 AccessDenied");
            assertThat(rig.asKey(rig.admin).get("?list-type=2&prefix=data/").elements("Key"))
                    .containsExactly("data/outside/", "data/t/day=3/empty/", "data/t/day=3/part");
        }
    }

    @Test
    void aMarkerMeetsConditionsAndRangesAsAnEmptyFileDoes() {
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            rig.store.write("t/", "");
            S3Api s3 = rig.asKey(rig.admin);
            String etag = s3.send("GET", "t/", "").expect(200).header("ETag");

            assertThat(Stream.of(
                                    List.of("If-Match", etag),
                                    List.of("If-Match", "other"),
                                    List.of("If-None-Match", etag),
                                    List.of("Range", "bytes=0-9"))
                            .map(header -> s3.send("GET", "t/", "", header.get(0), header.get(1))
                                    .status()))
                    .containsExactly(200, 412, 304, 416);
            assertThat(s3.send(
                                    "PUT",
                                    "u/",
                                    "",
                                    "x-amz-copy-source",
                                    s3.bucket() + "/data/t/",
                                    "x-amz-copy-source-if-match",
                                    "other")
                            .outcome())
                    .isEqualTo("412 PreconditionFailed");
        }
    }
}
