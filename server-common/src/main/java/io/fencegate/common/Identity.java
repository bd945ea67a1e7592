package io.fencegate.common;

import io.fencegate.protocol.LeaseDigest;
import org.jspecify.annotations.Nullable;

/**
 * Whom S3 credentials stand for.
 *
 * @param accessKeyId without the part that tells where it was asked for, so the same at every address
 * @param lease null for key credentials
 */
public record Identity(
        String accessKeyId, Caller caller, @Nullable LeaseDigest lease) {}
