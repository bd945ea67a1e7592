package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an S3 client is told when the store fails or is contended. */
@Tag("slow")
class StoreFaultsTest {
    private final DirectStore replica = DirectStore.Kind.LOCAL.fresh();

    @AutoClose
    private final FaultProxy proxy = new FaultProxy(Minio.endpoint());

    @AutoClose
    private final S3Rig rig = new S3Rig(
            DirectStore.Kind.S3.fresh(),
            settings -> settings.s3Endpoint(proxy.http()).replica(replica.location(), null));

    @Test
    void theReplicaNeverAnswersForTheStore() {
        replica.write("state", "outdated");
        proxy.s3Error("(GET|HEAD) \\S+/state ", 500, "InternalError");

        assertThat(rig.api
                        .get(Api.file("state"), "Authorization", "Bearer " + rig.admin)
                        .text())
                .isEqualTo("outdated");
        assertThat(rig.asKey(rig.admin).get("state").outcome()).isEqualTo("503 ServiceUnavailable");
    }
}
