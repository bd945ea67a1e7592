package io.fencegate.storage.s3;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** Adds the headers that the bucket's policy demands to each write that makes no such choice of its own. */
record PolicyHeaders(Supplier<StoreProfile> profile) implements ExecutionInterceptor {
    static final String ACL = "x-amz-acl";

    private static final Map<String, String> OWNER_HAS_CONTROL = Map.of(ACL, "bucket-owner-full-control");

    /**
     * What a policy may demand, from the least to the most. None of it is weaker than the bucket's own default.
     *
     * @param encryptions the choices of encryption that are worth trying
     */
    static List<Map<String, String>> candidates(List<Map<String, String>> encryptions) {
        return encryptions.stream()
                .flatMap(encryption -> {
                    Map<String, String> both = new HashMap<>(encryption);
                    both.putAll(OWNER_HAS_CONTROL);
                    return Stream.of(encryption, both);
                })
                .toList();
    }

    @Override
    public SdkHttpRequest modifyHttpRequest(Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
        SdkHttpRequest request = context.httpRequest();
        if (profile.get().requiredHeaders().isEmpty() || !isJudged(context.request())) {
            return request;
        }
        Set<String> own = context.request()
                .overrideConfiguration()
                .map(overrides -> overrides.headers().keySet())
                .orElse(Set.of());
        SdkHttpRequest.Builder amended = request.toBuilder();
        missing(profile.get(), own).forEach(amended::putHeader);
        return amended.build();
    }

    /** Those that a write lacks which has the headers with these names. */
    static Map<String, String> missing(StoreProfile store, Set<String> own) {
        Map<String, String> missing = new HashMap<>(store.requiredHeaders());
        missing.keySet()
                .removeIf(name -> own.stream()
                        .anyMatch(chosen -> chosen.startsWith(name.equals(ACL) ? "x-amz-grant-" : Encryption.HEADER)));
        return missing;
    }

    /** AWS judges an upload by the request that creates it, and refuses these headers on its parts. */
    private boolean isJudged(SdkRequest request) {
        return request instanceof PutObjectRequest
                || request instanceof CreateMultipartUploadRequest
                || (profile.get().has(Trait.POLICY_ON_PARTS)
                        && (request instanceof UploadPartRequest
                                || request instanceof UploadPartCopyRequest
                                || request instanceof CompleteMultipartUploadRequest));
    }
}
