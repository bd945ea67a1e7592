package io.fencegate.s3;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.AttributeChanges.Reset;
import io.fencegate.storage.Attributes;
import io.fencegate.web.StorableHeaders;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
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

    /** As in S3, these replace all of the old version's headers and metadata. */
    AttributeChanges replacing() {
        for (String name : List.of("expires", "content-range")) {
            if (message.header(name).isPresent()) {
                throw S3Error.NOT_IMPLEMENTED.because(
                        "Fencegate does not support %s in a write. Nothing was written.", name);
            }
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
        Set<Reset> resets = protectionResets();
        resets.add(Reset.ATTRIBUTES);
        AttributeChanges changes = new AttributeChanges(headers, metadata, resets);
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
        only("x-amz-tagging-directive", "COPY");
        return only("x-amz-metadata-directive", "COPY", "REPLACE")
                        .filter("REPLACE"::equals)
                        .isPresent()
                ? replacing()
                : new AttributeChanges(Map.of(), Map.of(), protectionResets());
    }

    /** Only an ACL that grants nothing, and only the standard storage class, can be asked for. */
    Set<Reset> protectionResets() {
        Set<Reset> resets = EnumSet.noneOf(Reset.class);
        only("x-amz-acl", "private", "bucket-owner-full-control").ifPresent(acl -> resets.add(Reset.GRANTS));
        only("x-amz-storage-class", "STANDARD").ifPresent(standard -> resets.add(Reset.STORAGE_CLASS));
        return resets;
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
