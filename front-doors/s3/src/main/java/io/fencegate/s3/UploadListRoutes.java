package io.fencegate.s3;

import io.fencegate.common.MemoryBudget;
import io.fencegate.gateway.multipart.MultipartUpload;
import io.fencegate.gateway.multipart.MultipartUploads;
import io.fencegate.gateway.multipart.UploadedPart;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.S3Headers;
import io.fencegate.web.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** ListParts and ListMultipartUploads. */
record UploadListRoutes(MultipartUploads uploads, MultipartRoutes changes, ListRoutes listings) {
    Reply parts(S3Request request) {
        Message message = request.message();
        int after = message.count("part-number-marker", 0);
        int limit = Math.min(Limits.PAGE_SIZE, message.count("max-parts", Limits.PAGE_SIZE));
        MultipartUpload upload = changes.find(request);
        NavigableMap<Integer, UploadedPart> newest = new TreeMap<>();
        uploads.parts(request.who(), upload).forEach(part -> newest.put(part.number(), part));
        Collection<UploadedPart> rest = newest.tailMap(after, false).values();
        List<UploadedPart> page = rest.stream().limit(limit).toList();

        XmlWriter xml = new XmlWriter("ListPartsResult").add("Bucket", message.bucket());
        describe(xml, message.key(), upload)
                .add("PartNumberMarker", after)
                .add(
                        "NextPartNumberMarker",
                        page.isEmpty() ? after : page.get(page.size() - 1).number())
                .add("MaxParts", limit)
                .add("IsTruncated", limit > 0 && rest.size() > limit);
        for (UploadedPart part : page) {
            xml.start("Part")
                    .add("PartNumber", part.number())
                    .add("LastModified", part.item().modified())
                    .add("ETag", XmlWriter.quoted(part.etag()))
                    .add("Size", part.size());
            ContentChecksum.of(part.digests())
                    .ifPresent(checksum -> xml.add(checksum.algorithm().element(), checksum.base64()));
            xml.end();
        }
        return xml.reply(200);
    }

    Reply uploads(S3Request request) {
        Message message = request.message();
        UnaryOperator<String> encode = ListRoutes.encoding(message);
        KeyListing listing = listings.listing(request);
        Function<MultipartUpload, String> key =
                upload -> request.keys().keyOf(upload.path().value());
        Function<MultipartUpload, String> entry =
                key.andThen(own -> listing.groupOf(own).orElse(own));
        String keyMarker = message.parameter("key-marker").orElse("");
        String idMarker = message.parameter("upload-id-marker").orElse("");
        int limit = Math.max(1, Math.min(Limits.PAGE_SIZE, message.count("max-uploads", Limits.PAGE_SIZE)));
        request.exchange().memory().use(MemoryBudget.PAGE_BYTES, Duration.ofSeconds(5));
        List<MultipartUpload> found = uploads.list(
                request.who(),
                upload -> key.apply(upload).startsWith(listing.prefix())
                        && (Text.BYTE_ORDER.compare(entry.apply(upload), keyMarker) > 0
                                || (key.apply(upload).equals(keyMarker)
                                        && !idMarker.isEmpty()
                                        && upload.id().compareTo(idMarker) > 0)),
                limit + 1);
        List<MultipartUpload> page = found.subList(0, Math.min(limit, found.size()));

        XmlWriter xml = ListRoutes.echo(
                        new XmlWriter("ListMultipartUploadsResult").add("Bucket", message.bucket()), message)
                .add("KeyMarker", encode.apply(keyMarker))
                .add("UploadIdMarker", idMarker)
                .add("MaxUploads", limit)
                .add("IsTruncated", found.size() > limit);
        if (found.size() > limit) {
            xml.add("NextKeyMarker", encode.apply(entry.apply(page.get(limit - 1))))
                    .add("NextUploadIdMarker", page.get(limit - 1).id());
        }
        page.stream()
                .filter(upload -> listing.groupOf(key.apply(upload)).isEmpty())
                .forEach(upload -> describe(xml.start("Upload"), encode.apply(key.apply(upload)), upload)
                        .add("Initiated", upload.created())
                        .end());
        page.stream()
                .flatMap(upload -> listing.groupOf(key.apply(upload)).stream())
                .distinct()
                .forEach(group -> xml.start("CommonPrefixes")
                        .add("Prefix", encode.apply(group))
                        .end());
        return xml.reply(200);
    }

    private static XmlWriter describe(XmlWriter xml, String key, MultipartUpload upload) {
        xml.add("Key", key)
                .add("UploadId", upload.id())
                .add(
                        "StorageClass",
                        upload.changes().s3Headers().getOrDefault(S3Headers.STORAGE_CLASS, SentAttributes.STANDARD));
        UploadChecksum.of(upload)
                .ifPresent(
                        kind -> xml.add("ChecksumAlgorithm", kind.algorithm()).add("ChecksumType", kind.type()));
        return ListRoutes.owner(ListRoutes.owner(xml, "Initiator"), "Owner");
    }
}
