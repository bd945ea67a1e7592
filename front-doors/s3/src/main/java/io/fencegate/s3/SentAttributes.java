package io.fencegate.s3;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.AttributeChanges.Reset;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.S3Headers;
import io.fencegate.web.StorableHeaders;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads what a write says of its file. */
record SentAttributes(Message message) {
    static final String METADATA = "x-amz-meta-";
    static final String STANDARD = "STANDARD";

    /** As in S3, these replace all of the old version's headers and metadata. */
    AttributeChanges replacing() {
        if (message.header("content-range").isPresent()) {
            throw S3Error.NOT_IMPLEMENTED.because(
                    "Fencegate does not support content-range in a write. Nothing was written.");
        }

        Map<ContentHeader, String> headers = new EnumMap<>(ContentHeader.class);
        for (ContentHeader header : ContentHeader.values()) {
            message.header(header.headerName().toLowerCase(Locale.ROOT))
                    .ifPresent(value -> headers.put(header, StorableHeaders.value(header.headerName(), value)));
        }
        headers.computeIfPresent(ContentHeader.ENCODING, (header, value) -> withoutChunking(value));
        Map<String, String> metadata = new HashMap<>();
        message.headers().forEach((name, value) -> {
            if (name.startsWith(METADATA)) {
                metadata.put(StorableHeaders.metadataName(METADATA, name), StorableHeaders.value(name, value));
            }
        });
        Set<Reset> resets = resets();
        resets.add(Reset.ATTRIBUTES);
        AttributeChanges changes = new AttributeChanges(headers, metadata, resets, s3Headers(true));
        try {
            changes.applyTo(Attributes.NONE);
        } catch (RefusedException tooLarge) {
            throw S3Error.METADATA_TOO_LARGE.because(
                    "A file's metadata may have at most %d entries, of %d bytes together.",
                    Limits.METADATA_ENTRIES, Limits.METADATA_BYTES);
        }
        return changes;
    }

    /** That coding is the request's, and not the file's. */
    private static String withoutChunking(String codings) {
        return Stream.of(codings.split(",", -1))
                .filter(coding -> !coding.strip().equalsIgnoreCase("aws-chunked"))
                .collect(Collectors.joining(","))
                .strip();
    }

    /** Those of a copy: its source's, unless the request replaces them. */
    AttributeChanges ofCopy() {
        AttributeChanges sent = replaces("x-amz-metadata-directive")
                ? replacing()
                : new AttributeChanges(Map.of(), Map.of(), resets(), s3Headers(false));
        Set<Reset> resets = new HashSet<>(sent.resets());
        Map<String, String> asked = new HashMap<>(sent.s3Headers());
        if (replaces("x-amz-tagging-directive")) {
            asked.putIfAbsent(S3Headers.TAGS, "");
        } else {
            asked.remove(S3Headers.TAGS);
            resets.add(Reset.TAGS);
        }
        return new AttributeChanges(sent.headers(), sent.metadata(), resets, asked);
    }

    private boolean replaces(String directive) {
        return only(directive, "COPY", "REPLACE").filter("REPLACE"::equals).isPresent();
    }

    /** Only an ACL that grants nothing can be asked for. Every store has the standard storage class. */
    Set<Reset> resets() {
        Set<Reset> resets = EnumSet.noneOf(Reset.class);
        only("x-amz-acl", "private", "bucket-owner-full-control").ifPresent(acl -> resets.add(Reset.GRANTS));
        message.header(S3Headers.STORAGE_CLASS)
                .filter(STANDARD::equals)
                .ifPresent(standard -> resets.add(Reset.STORAGE_CLASS));
        return resets;
    }

    /** What only S3 storage can keep. A copy takes its Expires from the request only along with the other headers. */
    private Map<String, String> s3Headers(boolean withExpires) {
        Map<String, String> asked = new HashMap<>();
        message.headers().forEach((name, value) -> {
            boolean chosen = name.startsWith(S3Headers.ENCRYPTION)
                    || name.equals(S3Headers.REDIRECT)
                    || (name.equals(S3Headers.EXPIRES) && withExpires)
                    || (name.equals(S3Headers.STORAGE_CLASS) && !value.equals(STANDARD));
            if (chosen && !value.isEmpty()) {
                asked.put(name, StorableHeaders.value(name, value));
            }
        });
        String kind =
                only(S3Headers.ENCRYPTION, "AES256", "aws:kms", "aws:kms:dsse").orElse("");
        if (!kind.startsWith("aws:kms") && asked.containsKey(S3Headers.ENCRYPTION + "-aws-kms-key-id")) {
            throw S3Error.INVALID_ARGUMENT.because(
                    "A KMS key needs %s: aws:kms. Nothing was written.", S3Headers.ENCRYPTION);
        }
        message.header(S3Headers.TAGS)
                .ifPresent(tags -> asked.put(S3Headers.TAGS, S3Headers.ofTags(TagRoutes.parse(tags))));
        return asked;
    }

    private Optional<String> only(String header, String... supported) {
        Optional<String> value = message.header(header).filter(sent -> !sent.isEmpty());
        if (value.isPresent() && !List.of(supported).contains(value.get())) {
            throw S3Error.NOT_IMPLEMENTED.because(
                    "Fencegate supports %s only as %s. Nothing was written.", header, String.join(" or ", supported));
        }
        return value;
    }
}
