package io.fencegate.v1;

import static io.fencegate.web.Route.Kind.ORDINARY;

import io.fencegate.common.S3Keys;
import io.fencegate.gateway.Gateway;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.protocol.Token;
import io.fencegate.storage.BucketPrefix;
import io.fencegate.web.Reply;
import io.fencegate.web.Router;
import java.net.URI;
import org.eclipse.jetty.http.HttpURI;

/** {@code /v1/s3-credentials}. */
record S3CredentialsRoute(Gateway gateway, S3Keys keys, BucketPrefix place) {
    private record NoFields() {}

    void addTo(Router<ApiRequest> router) {
        router.add("POST", "/v1/s3-credentials", ORDINARY, this::issue);
    }

    private Reply issue(ApiRequest request) {
        // A token in the body must not quietly give credentials that fence nothing.
        request.json(NoFields.class);
        Token token = request.optionalToken();
        if (token != null) {
            gateway.settleFolders(token);
        }
        HttpURI asked = request.exchange().request().getHttpURI();
        S3Keys.Credentials issued = keys.issue(request.caller(), token, asked.getHost());
        URI endpoint = URI.create(asked.getScheme() + "://" + asked.getAuthority());
        return Reply.json(
                        200,
                        new S3Credentials(
                                endpoint,
                                S3Credentials.REGION,
                                place.bucket(),
                                place.prefix(),
                                issued.identity().accessKeyId(),
                                issued.secret()))
                .header("Cache-Control", "no-store");
    }
}
