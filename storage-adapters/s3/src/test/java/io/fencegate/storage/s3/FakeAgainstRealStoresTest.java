package io.fencegate.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.common.S3Settings;
import io.fencegate.storage.Body;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.explore.Port;
import io.fencegate.testing.DirectStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fake answers seeded random requests as the real MinIO and Ceph do. */
@Tag("slow")
class FakeAgainstRealStoresTest {
    @ParameterizedTest
    @CsvSource({
        "S3,MINIO,complete REJECTED,complete NO_SUCH_UPLOAD",
        "CEPH,CEPH,complete failed,complete without an ETag"
    })
    void theyGiveTheSameAnswers(DirectStore.Kind kind, S3World.Flavor flavor, String typical, String alsoTypical) {
        DirectStore store = kind.fresh();
        try (Bucket real =
                BucketSetup.forFiles(Adapters.settings(store.location(), S3Settings.at(store.server())), check -> {})) {

            Set<String> seen = new HashSet<>();
            for (int seed = 0; seed < 4; seed++) {
                List<String> answers = answers(real, seed);
                assertThat(answers(new FakeBucket(new Port.Direct<>(S3World.empty(flavor)), flavor), seed))
                        .as("seed " + seed)
                        .isEqualTo(answers);
                seen.addAll(answers);
            }
            assertThat(seen)
                    .contains(
                            "put true",
                            "put false",
                            "complete done",
                            typical,
                            alsoTypical,
                            "delete DONE",
                            "delete EXPIRED");
        }
    }

    private static List<String> answers(Bucket bucket, int seed) {
        Random random = new Random(seed);
        String key = "key" + seed;
        List<String> etags = new ArrayList<>(List.of("\"00000000000000000000000000000000\""));
        List<Bucket.Upload> uploads = new ArrayList<>();
        List<String> answers = new ArrayList<>();
        for (int step = 0; step < 80; step++) {
            String text = "text" + random.nextInt(2);
            String etag = etags.get(etags.size() - 1 - random.nextInt(Math.min(2, etags.size())));
            String condition = random.nextInt(4) == 0 ? null : etag;
            int kind = uploads.isEmpty() ? 0 : random.nextInt(7);
            Bucket.Upload upload = uploads.isEmpty()
                    ? null
                    : uploads.get(uploads.size() - 1 - random.nextInt(Math.min(2, uploads.size())));
            switch (kind) {
                case 0, 1 -> {
                    String id =
                            bucket.createUpload(key, Replacement.NONE, new Stamp("write" + step, false, null, null));
                    uploads.add(new Bucket.Upload(
                            id, bucket.uploadParts(key, id, new Body.Bytes(text.getBytes(UTF_8))), condition));
                }
                case 2, 3 -> answers.add("complete " + describe(bucket.complete(key, upload)));
                case 4 -> bucket.abort(key, upload.id());
                case 5 -> answers.add("put " + bucket.put(key, text, condition).isPresent());
                default ->
                    answers.add("delete "
                            + (bucket.sendOnce(
                                                    key,
                                                    new Bucket.Expiring.Delete(etag),
                                                    bucket.head(key)
                                                            .storeTime()
                                                            .minusSeconds(random.nextBoolean() ? 0 : 7),
                                                    Duration.ofSeconds(5))
                                            instanceof Bucket.Outcome.NotDone refused
                                    ? refused
                                    : "DONE"));
            }
            Bucket.StoredObject object = bucket.head(key).object();
            if (object != null && !etags.contains(object.s3Etag())) {
                etags.add(object.s3Etag());
            }
            answers.add(
                    object == null
                            ? "absent"
                            : etags.indexOf(object.s3Etag()) + " "
                                    + object.info().stamp());
            answers.add("open " + (upload != null && bucket.uploadExists(key, upload.id())));
        }
        return answers;
    }

    private static String describe(Bucket.Completion completion) {
        if (completion instanceof Bucket.Completion.Done done) {
            return done.s3Etag().isEmpty() ? "without an ETag" : "done";
        }
        return completion instanceof Bucket.Completion.Failed ? "failed" : completion.toString();
    }
}
