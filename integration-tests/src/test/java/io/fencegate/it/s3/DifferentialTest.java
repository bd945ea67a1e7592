package io.fencegate.it.s3;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.S3Api;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Seeded sequences of S3 calls go to the endpoint and straight to MinIO, and every answer must agree but for the {@link Difference}s. */
@Tag("slow")
class DifferentialTest {
    private static final int SEEDS = Integer.getInteger("differential.seeds", 2);
    private static final int CALLS = 150;
    private static final String UPLOAD_ETAG = "[0-9a-f]{32}-[0-9]+";

    /** Where the two may disagree about one value of a field. */
    private enum Difference {
        /** A listing on S3 or HDFS cannot tell a file's MD5, so there a stored file has an ETag in the form of an upload's. */
        ETAG_OF_A_STORED_FILE("ETag", UPLOAD_ETAG, ".+"),
        /** A file that is copied onto itself is no longer in parts, as on AWS. */
        ETAG_OF_A_COPY_ONTO_ITSELF("ETag", "[0-9a-f]{32}", UPLOAD_ETAG),
        /** Ours is the code that AWS gives. */
        CODE_OF_A_WRONG_CHECKSUM("Code", "BadDigest", "XAmzContentChecksumMismatch"),
        /** AWS keeps the checksum with a copy, and this MinIO does not. */
        CHECKSUM_OF_A_COPY("(?i).*checksum-?crc32", ".+", ""),
        /** MinIO leaves it out. */
        SIZE_OF_AN_EMPTY_FILE("ObjectSize", "0", "");

        private final String field;
        private final String ours;
        private final String minio;

        Difference(String field, String ours, String minio) {
            this.field = field;
            this.ours = ours;
            this.minio = minio;
        }

        boolean explains(DirectStore.Kind kind, S3Call call, String differing, String shown, String control) {
            boolean applies =
                    this != ETAG_OF_A_STORED_FILE || (kind != DirectStore.Kind.LOCAL && !call.isAnsweredWithMd5());
            return applies && differing.matches(field) && shown.matches(ours) && control.matches(minio);
        }
    }

    /** Even seeds use a lease's credentials, and odd ones a key's. */
    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void theEndpointAnswersAsMinioDoes(DirectStore.Kind kind) {
        for (int seed = 0; seed < SEEDS; seed++) {
            try (S3Rig rig = new S3Rig(kind)) {
                S3Api ours = seed % 2 == 0 ? rig.asLease(rig.lock(S3Call.FOLDER)) : rig.asKey(rig.admin);
                S3Api minio = new S3Api(
                        new Api(Minio.endpoint()),
                        Minio.newBucket(),
                        "",
                        System.getenv("AWS_ACCESS_KEY_ID"),
                        System.getenv("AWS_SECRET_ACCESS_KEY"));
                Random random = new Random(seed);
                List<S3Call> calls = Stream.concat(
                                Stream.generate(() -> S3Call.random(random, kind == DirectStore.Kind.S3))
                                        .limit(CALLS),
                                S3Call.finalState())
                        .toList();
                for (int done = 0; done < calls.size(); done++) {
                    S3Call call = calls.get(done);
                    Map<String, List<String>> answer = call.sendTo(ours);
                    Map<String, List<String>> control = call.sendTo(minio);
                    assertThat(unexplained(kind, call, answer, control))
                            .as("seed %d, call %d: %s", seed, done, call)
                            .isEmpty();
                }
            }
        }
    }

    private static List<String> unexplained(
            DirectStore.Kind kind, S3Call call, Map<String, List<String>> answer, Map<String, List<String>> control) {
        List<String> found = new ArrayList<>();
        for (String field : Stream.concat(answer.keySet().stream(), control.keySet().stream())
                .distinct()
                .toList()) {
            List<String> ours = answer.getOrDefault(field, List.of(""));
            List<String> minio = control.getOrDefault(field, List.of(""));
            boolean agree = ours.size() == minio.size()
                    && IntStream.range(0, ours.size())
                            .allMatch(i -> ours.get(i).equals(minio.get(i))
                                    || Stream.of(Difference.values())
                                            .anyMatch(known ->
                                                    known.explains(kind, call, field, ours.get(i), minio.get(i))));
            if (!agree) {
                found.add(field + " is " + ours + ", and on MinIO " + minio);
            }
        }
        return found;
    }
}
