package io.fencegate.storage.s3;

import java.util.concurrent.CompletableFuture;
import software.amazon.awssdk.http.auth.aws.scheme.AwsV4AuthScheme;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.AsyncSignRequest;
import software.amazon.awssdk.http.auth.spi.signer.AsyncSignedRequest;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.identity.spi.IdentityProviders;

/**
 * Signature V4, except that a body whose CRC is in a signed header is not read once more for its SHA-256. Over TLS the SDK
 * leaves that out by itself.
 */
final class SignedChecksum implements AwsV4AuthScheme, AwsV4HttpSigner {
    private static final AwsV4AuthScheme STANDARD = AwsV4AuthScheme.create();

    @Override
    public String schemeId() {
        return STANDARD.schemeId();
    }

    @Override
    public IdentityProvider<AwsCredentialsIdentity> identityProvider(IdentityProviders providers) {
        return STANDARD.identityProvider(providers);
    }

    @Override
    public AwsV4HttpSigner signer() {
        return this;
    }

    @Override
    public SignedRequest sign(SignRequest<? extends AwsCredentialsIdentity> request) {
        if (request.request().firstMatchingHeader("x-amz-checksum-crc32c").isEmpty()) {
            return STANDARD.signer().sign(request);
        }
        SignedRequest signed = STANDARD.signer()
                .sign(request.toBuilder()
                        .payload(null)
                        .putProperty(PAYLOAD_SIGNING_ENABLED, false)
                        .build());
        return signed.toBuilder().payload(request.payload().orElse(null)).build();
    }

    @Override
    public CompletableFuture<AsyncSignedRequest> signAsync(AsyncSignRequest<? extends AwsCredentialsIdentity> request) {
        return STANDARD.signer().signAsync(request);
    }
}
