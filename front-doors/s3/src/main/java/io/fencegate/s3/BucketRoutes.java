package io.fencegate.s3;

import io.fencegate.gateway.CredentialGateway;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.web.Reply;
import java.time.Instant;
import java.util.Set;

/** What clients ask about the one bucket before they use it. */
record BucketRoutes(CredentialGateway gateway) {
    Reply list(S3Request request) {
        gateway.requireLive(request.who());
        return ListRoutes.owner(new XmlWriter("ListAllMyBucketsResult"), "Owner")
                .start("Buckets")
                .start("Bucket")
                .add("Name", request.keys().place().bucket())
                .add("CreationDate", Instant.EPOCH)
                .reply(200);
    }

    /** The bucket is in whichever region the client has signed for. */
    Reply head(S3Request request) {
        gateway.requireLive(request.who());
        return Reply.empty(200)
                .header("x-amz-bucket-region", request.authorization().region());
    }

    /** S3 says nothing for its first region. */
    Reply location(S3Request request) {
        gateway.requireLive(request.who());
        String region = request.authorization().region();
        return new XmlWriter("LocationConstraint")
                .text(region.equals(S3Credentials.REGION) ? "" : region)
                .reply(200);
    }

    /** As in that region, creating a bucket of one's own once more succeeds. */
    Reply create(S3Request request) {
        new SentAttributes(request.message()).resets();
        byte[] configuration = request.checkedBytes();
        if (configuration.length > 0) {
            XmlElement.parse(configuration, "CreateBucketConfiguration").allowing(Set.of("LocationConstraint"));
        }
        return head(request).header("Location", "/" + request.message().bucket());
    }
}
