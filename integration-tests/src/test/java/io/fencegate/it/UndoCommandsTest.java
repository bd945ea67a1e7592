package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.common.AuthFile;
import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;

/** Who changed this, how do I undo it, and how do I withdraw the key that did it? */
@Tag("slow")
class UndoCommandsTest extends Shell {
    @Test
    void aBadWriteIsFoundUndoneAndItsKeyWithdrawn() {
        DirectStore bucket = DirectStore.Kind.S3.fresh();
        Minio.client()
                .putBucketVersioning(put -> put.bucket(
                                URI.create(bucket.location()).getHost())
                        .versioningConfiguration(versioning -> versioning.status(BucketVersioningStatus.ENABLED)));
        Path authFile = folder.resolve("auth.json");
        String admin = AuthFile.addKey(authFile, "root", "admin", List.of(), null);
        try (FencegateServer guarded = FencegateServer.start(new Settings()
                .listen("127.0.0.1:0")
                .locks("memory")
                .storage(bucket.location())
                .s3Endpoint(bucket.server())
                .authFile(authFile))) {
            Api versioned = new Api(guarded.uri());
            versioned
                    .send("POST", Api.file("t/x") + "?append", "good", "Authorization", "Bearer " + admin)
                    .expect(200);

            String out = shell("export FENCEGATE_AUTH_FILE=auth.json FENCEGATE_URL=" + guarded.uri()
                            + " FENCEGATE_API_KEY=" + admin + """

etl=$(fencegate create-key --name etl --role write --prefix t/ --expires 2999-01-31)
echo bad | FENCEGATE_API_KEY=$etl fencegate put t/x
fencegate history t/x | tee history
fencegate restore t/x "$(awk 'END {print $NF}' history)"
fencegate explain t/x
fencegate list-keys
fencegate remove-key etl
while curl -sf -o /dev/null -H "Authorization: Bearer $etl" "$FENCEGATE_URL/v1/whoami"; do sleep 0.1; done""")
                    .succeed();

            assertThat(out)
                    .containsPattern(
                            "TIME +CHANGE +SIZE +KEY +OWNER +TOKEN +VERSION\n\\S+Z +write +4 +etl +\\S+@\\S+ +\\d{16} +[\\w-]{36}\n\\S+Z +edit +4 +root +gateway edits ")
                    .containsPattern("Changed: \\S+Z  restore by \\S+ with the key root and token \\d{16}\n")
                    .containsPattern("root +admin +never +\\(everything\\)\netl +write +2999-01-31T00:00:00Z +t/\n");
            assertThat(bucket.text("t/x")).contains("good");
        }
    }

    @Test
    void whatCannotBeDoneSaysWhatItNeeds() {
        api.put("x", api.lock("x", 100_000), "kept").expect(201);
        api.post("/v1/leases/revoke", "{'number':" + leases().get(0).get("number") + "}")
                .expect(204);
        AuthFile.addKey(folder.resolve("auth.json"), "root", "admin", List.of(), null);

        assertThat(failing(1, "fencegate restore x 1")).contains("needs an S3 bucket with versioning");
        assertThat(failing(1, "fencegate remove-key --auth-file auth.json rot")).contains("has no key 'rot'");
        assertThat(failing(2, "fencegate create-key --auth-file auth.json --name a --role read --expires 01/02/2999"))
                .contains("a day (2030-01-31)");
        assertThat(store.text("x")).contains("kept");
    }
}
