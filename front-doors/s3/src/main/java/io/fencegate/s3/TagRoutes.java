package io.fencegate.s3;

import io.fencegate.common.Identity;
import io.fencegate.common.Query;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.KeyChanges;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Text;
import io.fencegate.web.Reply;
import io.fencegate.web.StorableHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The tags of one object. */
record TagRoutes(CredentialGateway gateway, KeyChanges leased) {
    private static final int MAX_TAGS = 10;
    private static final int MAX_KEY_CHARS = 128;
    private static final int MAX_VALUE_CHARS = 256;

    Reply get(S3Request request) {
        XmlWriter xml = new XmlWriter("Tagging").start("TagSet");
        gateway.tags(request.who(), request.path())
                .forEach((name, value) ->
                        xml.start("Tag").add("Key", name).add("Value", value).end());
        return xml.reply(200);
    }

    CompletableFuture<Reply> put(S3Request request) {
        List<XmlElement> sets = XmlElement.parse(request.checkedBytes(), "Tagging")
                .allowing(Set.of("TagSet"))
                .all("TagSet");
        if (sets.size() != 1) {
            throw XmlElement.malformed("it needs one TagSet");
        }
        Map<String, String> tags = new HashMap<>();
        for (XmlElement tag : sets.get(0).allowing(Set.of("Tag")).all("Tag")) {
            if (tags.put(tag.required("Key"), tag.optional("Value").orElse("")) != null) {
                throw S3Error.INVALID_TAG.because("The tag '%s' is there twice.", tag.required("Key"));
            }
        }
        return replace(request, valid(tags), 200);
    }

    CompletableFuture<Reply> delete(S3Request request) {
        return replace(request, Map.of(), 204);
    }

    private CompletableFuture<Reply> replace(S3Request request, Map<String, String> tags, int status) {
        FilePath path = request.path();
        Function<Identity, Reply> tag = who -> {
            gateway.tag(who, path, tags);
            return Reply.empty(status);
        };
        return leased.run(request.who(), ChangeType.COPY, path, request, tag, CompletableFuture::completedFuture);
    }

    /** Reads {@code x-amz-tagging}, in which a plus is a space. */
    static Map<String, String> parse(String header) {
        return valid(Query.parse(StorableHeaders.textOf(header).replace("+", "%20")));
    }

    private static Map<String, String> valid(Map<String, String> tags) {
        boolean fit = tags.entrySet().stream()
                .allMatch(tag -> !tag.getKey().isEmpty()
                        && tag.getKey().length() <= MAX_KEY_CHARS
                        && tag.getValue().length() <= MAX_VALUE_CHARS
                        && Text.isPlain(tag.getKey() + tag.getValue()));
        if (!fit || tags.size() > MAX_TAGS) {
            throw S3Error.INVALID_TAG.because(
                    "An object has up to %d tags, with keys of 1 to %d characters and values of up to %d.",
                    MAX_TAGS, MAX_KEY_CHARS, MAX_VALUE_CHARS);
        }
        return tags;
    }
}
