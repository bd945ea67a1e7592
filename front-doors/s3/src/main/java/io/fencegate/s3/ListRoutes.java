package io.fencegate.s3;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.storage.ListPage;
import io.fencegate.web.Reply;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** ListObjects, in both versions. */
record ListRoutes(CredentialGateway gateway) {
    private static final int PROBE_KEYS = 2;

    Reply version1(S3Request request) {
        UnaryOperator<String> encode = encoding(request.message());
        String marker = request.message().parameter("marker").orElse("");
        KeyListing.Page page = page(request, new KeyListing.Position("", marker));
        XmlWriter xml = begin(request, page).add("Marker", encode.apply(marker));
        if (page.next() != null) {
            xml.add(
                    "NextMarker",
                    encode.apply(
                            page.entries().isEmpty()
                                    ? page.next().after()
                                    : page.entries()
                                            .get(page.entries().size() - 1)
                                            .key()));
        }
        return finish(request, xml, page, true);
    }

    Reply version2(S3Request request) {
        Message message = request.message();
        if (message.count("list-type", 0) != 2) {
            throw S3Error.INVALID_ARGUMENT.because("The only list-type is 2.");
        }
        Optional<String> token = message.parameter("continuation-token");
        Optional<String> after = message.parameter("start-after");
        KeyListing.Page page = page(
                request,
                token.filter(sent -> !sent.isEmpty())
                        .map(KeyListing.Position::parse)
                        .orElse(new KeyListing.Position("", after.orElse(""))));
        XmlWriter xml = begin(request, page)
                .add("KeyCount", page.entries().size())
                .add("ContinuationToken", token.orElse(null))
                .add(
                        "NextContinuationToken",
                        page.next() == null ? null : page.next().token())
                .add("StartAfter", after.map(encoding(message)).orElse(null));
        return finish(
                request,
                xml,
                page,
                message.parameter("fetch-owner")
                        .filter("true"::equalsIgnoreCase)
                        .isPresent());
    }

    /**
     * A listing that lacked what is out of reach would have a sync delete those files at its other end. But tools ask for one or two
     * keys to learn whether a folder above their own exists. They get those on a page that is not the last, and no page after it.
     */
    private KeyListing.Page page(S3Request request, KeyListing.Position start) {
        KeyListing listing = listing(request);
        String root = listing.root();
        boolean whole = listing.prefix().startsWith(root)
                && request.who().caller().seesAllOf(listing.prefix().substring(root.length()));
        if (!whole && (limit(request) > PROBE_KEYS || !start.equals(new KeyListing.Position("", "")))) {
            throw S3Error.ACCESS_DENIED.because(
                    "The key '%s' cannot list all that starts with '%s'. It can list %s.",
                    request.who().caller().name(), listing.prefix(), listable(request));
        }
        if (limit(request) == 0) {
            gateway.requireLive(request.who());
            return new KeyListing.Page(List.of(), null);
        }
        KeyListing.Page page = listing.page(start, limit(request));
        return whole ? page : new KeyListing.Page(page.entries(), new KeyListing.Position("", listing.prefix() + "!"));
    }

    private static List<String> listable(S3Request request) {
        List<LockName> own = request.who().caller().prefixes();
        return (own.isEmpty()
                        ? Stream.of("")
                        : own.stream().filter(LockName::isFolder).map(LockName::value))
                .map(request.keys()::keyOf)
                .toList();
    }

    /** Fails if nothing with the request's prefix is within the caller's reach. */
    KeyListing listing(S3Request request) {
        String root = request.keys().place().prefix();
        String prefix = request.message().parameter("prefix").orElse("");
        Caller caller = request.who().caller();
        if (!root.startsWith(prefix) && !prefix.startsWith(root)) {
            throw request.keys().outside(prefix);
        }
        if (prefix.startsWith(root) && !caller.reaches(prefix.substring(root.length()))) {
            throw S3Error.ACCESS_DENIED.because("'%s' is outside the prefixes of the key '%s'.", prefix, caller.name());
        }
        return new KeyListing(
                wanted -> gateway.list(request.who(), wanted),
                root,
                prefix,
                request.message().parameter("delimiter").orElse(""));
    }

    private static int limit(S3Request request) {
        return Math.min(Limits.PAGE_SIZE, request.message().count("max-keys", Limits.PAGE_SIZE));
    }

    /** How the answer writes keys. */
    static UnaryOperator<String> encoding(Message message) {
        Optional<String> type = message.parameter("encoding-type");
        if (type.isPresent() && !type.get().equalsIgnoreCase("url")) {
            throw S3Error.INVALID_ARGUMENT.because("The only encoding-type is url.");
        }
        return type.isPresent() ? Urls::encode : UnaryOperator.identity();
    }

    /** Repeats the parameters that all listings have. */
    static XmlWriter echo(XmlWriter xml, Message message) {
        return xml.add(
                        "Prefix",
                        encoding(message).apply(message.parameter("prefix").orElse("")))
                .add(
                        "Delimiter",
                        message.parameter("delimiter")
                                .filter(sent -> !sent.isEmpty())
                                .map(encoding(message))
                                .orElse(null))
                .add(
                        "EncodingType",
                        message.parameter("encoding-type").map(sent -> "url").orElse(null));
    }

    private static XmlWriter begin(S3Request request, KeyListing.Page page) {
        return echo(
                        new XmlWriter("ListBucketResult")
                                .add("Name", request.message().bucket()),
                        request.message())
                .add("MaxKeys", limit(request))
                .add("IsTruncated", page.next() != null);
    }

    private static Reply finish(S3Request request, XmlWriter xml, KeyListing.Page page, boolean withOwner) {
        UnaryOperator<String> encode = encoding(request.message());
        for (KeyListing.Entry entry : page.entries()) {
            ListPage.Entry file = entry.file();
            if (file != null) {
                xml.start("Contents")
                        .add("Key", encode.apply(entry.key()))
                        .add("LastModified", file.modified())
                        .add("ETag", XmlWriter.quoted(file.listedEtag()))
                        .add("Size", file.size());
                (withOwner ? owner(xml, "Owner") : xml)
                        .add("StorageClass", requireNonNullElse(file.storageClass(), SentAttributes.STANDARD))
                        .end();
            }
        }
        page.entries().stream()
                .filter(entry -> entry.file() == null)
                .forEach(group -> xml.start("CommonPrefixes")
                        .add("Prefix", encode.apply(group.key()))
                        .end());
        Reply reply = xml.reply(200);
        request.exchange().memory().add(reply.body().length());
        return reply;
    }

    /** To an S3 client, everything belongs to the gateway. */
    static XmlWriter owner(XmlWriter xml, String element) {
        return xml.start(element)
                .add("ID", "fencegate")
                .add("DisplayName", "fencegate")
                .end();
    }
}
