package io.fencegate.s3;

import io.fencegate.gateway.ByteRange;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.Read;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.storage.Digests;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.S3Headers;
import io.fencegate.web.ConditionHeaders;
import io.fencegate.web.Downloads;
import io.fencegate.web.Reply;
import io.fencegate.web.StorableHeaders;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.DateGenerator;

/** GetObject, HeadObject and GetObjectAttributes. */
record ReadRoutes(CredentialGateway gateway) {
    private static final String OVERRIDE = "response-";

    private static final List<String> ATTRIBUTES =
            List.of("ETag", "Checksum", "ObjectParts", "StorageClass", "ObjectSize");

    /** Where rclone looks for the MD5 of a file whose ETag is none. */
    private static final String RCLONE_MD5 = SentAttributes.METADATA + "md5chksum";

    /** Programs on AWS's SDKs expect exactly the metadata that they stored. rclone replaces its SDK's name, by default with its own. */
    private static final Pattern AWS_SDK = Pattern.compile("(?i).*(aws-|boto).*");

    Reply read(S3Request request, boolean withContent) {
        Message message = request.message();
        Map<String, String> overrides = new HashMap<>();
        message.query().forEach((name, value) -> {
            if (name.startsWith(OVERRIDE)) {
                overrides.put(
                        name.substring(OVERRIDE.length()), StorableHeaders.value(name, StorableHeaders.bytesOf(value)));
            }
        });
        ByteRange range = new ConditionHeaders(request.exchange()).range();
        int part = message.parameter("partNumber").isPresent() ? MultipartRoutes.partNumber(request) : 0;
        if (part > 0 && range != null) {
            throw S3Error.INVALID_REQUEST.because("A request asks for a range or for a part, not for both.");
        }
        boolean withChecksum = range == null
                && message.header("x-amz-checksum-mode")
                        .filter("ENABLED"::equalsIgnoreCase)
                        .isPresent();
        boolean withMd5 = range == null
                && !AWS_SDK.matcher(message.header("user-agent").orElse("")).matches();
        Set<String> md5s = request.md5sInConditions();

        Read read = gateway.read(
                request.who(),
                new Read.Request(
                        file(request),
                        withContent,
                        request.conditions(""),
                        range,
                        part,
                        withChecksum || withMd5 || part > 0 || !md5s.isEmpty()));
        if (part > 0 && read.kind() == Read.Kind.OUT_OF_RANGE) {
            throw S3Error.INVALID_PART.because("The file has no part %d. Ask for a range.", part);
        }
        FileInfo info = read.info();
        String md5 = info.digests().md5();
        // A client that has the ETag from a listing compares it with this one, and so does one that has it from a PUT.
        String etag = md5 != null && md5s.contains(md5) ? md5 : part > 0 ? etagOfTheWrite(info) : info.listedEtag();
        Reply reply =
                Downloads.of(read, request.exchange(), SentAttributes.METADATA).header("ETag", XmlWriter.quoted(etag));
        if (read.kind() != Read.Kind.NOT_MODIFIED) {
            info.s3Headers().forEach(reply::header);
            if (withMd5 && md5 != null && !md5.equals(etag)) {
                reply.header(
                        RCLONE_MD5,
                        Base64.getEncoder().encodeToString(HexFormat.of().parseHex(md5)));
            }
            addChecksum(reply, info.digests(), part, withChecksum);
        }
        overrides.forEach(reply::header);
        if (!request.authorization().isPresigned()) {
            // Tools would store the server's default with their copies. No cache has the signature of the next request.
            request.exchange().responseHeaders().remove("Cache-Control");
            reply.header("Vary", "Authorization");
        }
        return reply;
    }

    /** The one that a PUT or a completion was answered with. */
    private static String etagOfTheWrite(FileInfo file) {
        String md5 = file.digests().md5();
        return md5 != null && file.digests().partsEtag() == null ? md5 : file.listedEtag();
    }

    private FilePath file(S3Request request) {
        if (request.isAboveOwn()) {
            gateway.requireLive(request.who());
            throw S3Error.NO_SUCH_KEY.because(
                    "'%s' names a folder, and there is no such file.",
                    request.message().key());
        }
        return request.path();
    }

    /** A part is sent with its own checksum, and the number of parts. */
    private static void addChecksum(Reply reply, Digests digests, int part, boolean wanted) {
        List<Digests.Part> parts = part == 0 ? null : digests.parts();
        if (parts != null) {
            reply.header("x-amz-mp-parts-count", Integer.toString(parts.size()));
        }
        ContentChecksum.of(digests).filter(any -> wanted).ifPresent(whole -> {
            whole.addTo(reply)
                    .header(
                            whole.algorithm().header(),
                            parts == null ? null : parts.get(part - 1).checksum());
        });
    }

    Reply attributes(S3Request request) {
        Message message = request.message();
        Set<String> wanted = Stream.of(
                        message.header("x-amz-object-attributes").orElse("").split(",", -1))
                .map(String::strip)
                .collect(Collectors.toUnmodifiableSet());
        if (!ATTRIBUTES.containsAll(wanted)) {
            throw S3Error.INVALID_ARGUMENT.because("x-amz-object-attributes names one or more of %s.", ATTRIBUTES);
        }
        Read read = gateway.read(
                request.who(), new Read.Request(file(request), false, request.conditions(""), null, 0, true));
        FileInfo info = read.info();
        Digests digests = info.digests();
        XmlWriter xml = new XmlWriter("GetObjectAttributesResponse")
                .add("ETag", wanted.contains("ETag") ? etagOfTheWrite(info) : null);
        Optional<ContentChecksum> checksum = ContentChecksum.of(digests);
        if (wanted.contains("Checksum")) {
            checksum.ifPresent(kept -> kept.addTo(xml.start("Checksum")).end());
        }
        String partsEtag = digests.partsEtag();
        if (wanted.contains("ObjectParts") && partsEtag != null) {
            xml.start("ObjectParts").add("PartsCount", partsEtag.substring(partsEtag.indexOf('-') + 1));
            Optional.ofNullable(digests.parts())
                    .ifPresent(parts -> addParts(xml, message, parts, checksum.map(ContentChecksum::algorithm)));
            xml.end();
        }
        xml.add(
                        "StorageClass",
                        wanted.contains("StorageClass")
                                ? info.s3Headers().getOrDefault(S3Headers.STORAGE_CLASS, SentAttributes.STANDARD)
                                : null)
                .add("ObjectSize", wanted.contains("ObjectSize") ? info.size() : null);
        return (read.kind() == Read.Kind.NOT_MODIFIED ? Reply.empty(304) : xml.reply(200))
                .header("Last-Modified", DateGenerator.formatDate(info.modified()));
    }

    private static void addParts(
            XmlWriter xml, Message message, List<Digests.Part> parts, Optional<ChecksumAlgorithm> algorithm) {
        BiFunction<String, Long, Long> count = (name, otherwise) ->
                message.header(name).map(text -> Message.number(name, text)).orElse(otherwise);
        long after = count.apply("x-amz-part-number-marker", 0L);
        long limit = count.apply("x-amz-max-parts", (long) Limits.PAGE_SIZE);
        long last = Math.min(parts.size(), after + limit);
        xml.add("PartNumberMarker", after)
                .add("NextPartNumberMarker", last)
                .add("MaxParts", limit)
                .add("IsTruncated", last < parts.size());
        for (long number = after + 1; number <= last; number++) {
            Digests.Part part = parts.get((int) number - 1);
            xml.start("Part").add("PartNumber", number).add("Size", part.size());
            algorithm.ifPresent(known -> xml.add(known.element(), part.checksum()));
            xml.end();
        }
    }
}
