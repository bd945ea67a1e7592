package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.internal.Urls;
import io.fencegate.storage.Digests;
import io.fencegate.testing.Api;
import io.fencegate.testing.S3Api;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * One call of {@link DifferentialTest}, which is a request or a few that belong together.
 *
 * @param requests sends them, and passes on each answer that is to be compared
 */
record S3Call(String name, BiConsumer<S3Api, Consumer<Api.Answer>> requests) {
    static final String FOLDER = "t/";

    /** No file has the name of a folder: only some stores can hold both. */
    private static final List<String> FILES = List.of("a-1", "a/-z", "a/b/y", "a/x", "a0", "c d/é+%41", "c d/=");

    private static final List<String> MARKERS = List.of("", "a/", "a/b/", "e/", "e/f/");
    private static final List<String> PREFIXES = List.of("", "a", "a/", "a/b", "a/b/", "c", "e/", "none/");
    private static final Pattern HEADERS = Pattern.compile(
            "content-(type|range|disposition|language)|cache-control|x-amz-(meta-.*|checksum-(?!type).*|tagging-count|mp-parts-count)");
    private static final List<String> ELEMENTS =
            List.of("Code", "Key", "Size", "CommonPrefixes><Prefix", "ETag", "Value", "ObjectSize", "ChecksumCRC32");

    /** Tags are sent only where the store can keep them. */
    static S3Call random(Random random, boolean withTags) {
        String key = key(random);
        return switch (random.nextInt(withTags ? 13 : 12)) {
            case 0, 1, 2 -> put(random, key, withTags);
            case 3, 4 -> read(random, key);
            case 5 -> copy(random, key, withTags);
            case 6 -> one("DELETE", key);
            case 7 ->
                deleteAll(Stream.generate(() -> key(random)).limit(3).distinct().toArray(String[]::new));
            case 8, 9 -> list(random);
            case 10 -> upload(random, FOLDER + pick(random, FILES), withTags);
            case 11 -> one("GET", key + "?attributes", "x-amz-object-attributes", "ObjectSize,Checksum");
            default -> tag(random, FOLDER + pick(random, FILES));
        };
    }

    /** The whole listing, and every key with its bytes and attributes. */
    static Stream<S3Call> finalState() {
        return Stream.concat(
                Stream.of(list(2, "", "", 1000, "")),
                Stream.concat(FILES.stream(), MARKERS.stream())
                        .map(key -> one("GET", FOLDER + key, "x-amz-checksum-mode", "ENABLED")));
    }

    private static String key(Random random) {
        return FOLDER + pick(random, random.nextInt(3) == 0 ? MARKERS : FILES);
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String encoded(String target) {
        String[] parts = target.split("\\?", 2);
        return Urls.encode(parts[0]) + (parts.length > 1 ? "?" + parts[1] : "");
    }

    private static S3Call one(String method, String target, String... headers) {
        return new S3Call(
                method + " " + target + " " + List.of(headers),
                (s3, seen) -> seen.accept(send(s3, method, encoded(target), "", List.of(headers))));
    }

    /** A condition names the file's present ETag where its value is {@code present}. */
    private static Api.Answer send(S3Api s3, String method, String target, String body, List<String> headers) {
        Stream<String> filled = headers.stream()
                .map(text -> text.equals("present")
                        ? requireNonNullElse(s3.send("HEAD", target, "").header("ETag"), "\"none\"")
                        : text);
        return s3.send(
                method,
                target,
                body,
                Stream.concat(filled, Stream.of("User-Agent", "aws-sdk-test")).toArray(String[]::new));
    }

    /** A write always says which tags it wants: one that does not keeps those of the file that it replaces. */
    private static List<String> attributes(Random random, boolean withTags) {
        List<String> headers =
                new ArrayList<>(List.of("Content-Type", pick(random, List.of("text/plain", "application/json"))));
        headers.addAll(pick(
                random,
                List.of(
                        List.of(),
                        List.of("x-amz-meta-mtime", "1"),
                        List.of("x-amz-meta-team", "hr", "Cache-Control", "no-store"),
                        List.of("Content-Disposition", "inline", "Content-Language", "de"))));
        headers.addAll(
                withTags ? List.of("x-amz-tagging", pick(random, List.of("", "a=1", "a=2&b=x%20y"))) : List.of());
        return headers;
    }

    private static String text(Random random) {
        return pick(random, List.of("", "one", "two", "three".repeat(20_000)));
    }

    private static String crc32(String text) {
        CRC32 crc = new CRC32();
        crc.update(text.getBytes(UTF_8));
        return Base64.getEncoder()
                .encodeToString(
                        ByteBuffer.allocate(4).putInt((int) crc.getValue()).array());
    }

    private static S3Call put(Random random, String key, boolean withTags) {
        String body = key.endsWith("/") ? "" : text(random);
        List<String> headers = attributes(random, withTags);
        headers.addAll(pick(
                random,
                List.of(
                        List.of(),
                        List.of(),
                        List.of("If-None-Match", "*"),
                        List.of("x-amz-checksum-crc32", crc32(body)),
                        List.of("x-amz-checksum-crc32", crc32("other")))));
        return new S3Call(
                "PutObject " + key + " of " + body.length() + " " + headers,
                (s3, seen) -> seen.accept(send(s3, "PUT", encoded(key), body, headers)));
    }

    private static S3Call read(Random random, String key) {
        List<String> headers = pick(
                random,
                List.of(
                        List.of(),
                        List.of("x-amz-checksum-mode", "ENABLED"),
                        List.of("Range", "bytes=1-3"),
                        List.of("Range", "bytes=2-"),
                        List.of("If-Match", "present"),
                        List.of("If-Match", "\"other\""),
                        List.of("If-None-Match", "present")));
        return one(random.nextBoolean() ? "GET" : "HEAD", key, headers.toArray(String[]::new));
    }

    private static S3Call copy(Random random, String key, boolean withTags) {
        String source = FOLDER + pick(random, key.endsWith("/") ? MARKERS : FILES);
        List<String> headers = attributes(random, withTags);
        headers.addAll(List.of(
                "x-amz-metadata-directive",
                pick(random, List.of("COPY", "REPLACE")),
                "x-amz-tagging-directive",
                "REPLACE"));
        return new S3Call(
                "CopyObject " + source + " to " + key + " " + headers,
                (s3, seen) -> seen.accept(s3.copy(encoded(source), encoded(key), headers.toArray(String[]::new))
                        .send()));
    }

    private static S3Call deleteAll(String... keys) {
        return new S3Call("DeleteObjects " + List.of(keys), (s3, seen) -> {
            String xml = new String(s3.deleteAll(keys).body(), UTF_8);
            String md5 = Base64.getEncoder().encodeToString(Digests.newMd5().digest(xml.getBytes(UTF_8)));
            seen.accept(s3.send("POST", "?delete", xml, "Content-MD5", md5));
        });
    }

    private static S3Call list(Random random) {
        String prefix = pick(random, PREFIXES);
        String after = key(random);
        String delimiter = pick(random, List.of("", "/", "/", "-"));
        // With any delimiter but a slash, MinIO repeats a common prefix on the next page.
        int limit = delimiter.equals("-") ? 1000 : pick(random, List.of(2, 3, 1000));
        return list(
                1 + random.nextInt(2),
                prefix,
                delimiter,
                limit,
                random.nextBoolean() && after.startsWith(FOLDER + prefix) ? after : "");
    }

    /** All pages. S3 does not promise where one ends. */
    private static S3Call list(int version, String prefix, String delimiter, int limit, String after) {
        return new S3Call(
                "ListObjects %d '%s' by '%s' in %ds after '%s'".formatted(version, prefix, delimiter, limit, after),
                (s3, seen) -> {
                    String query = "?prefix=%s&delimiter=%s&max-keys=%d"
                                    .formatted(Urls.encode(s3.prefix() + FOLDER + prefix), delimiter, limit)
                            + (version == 2 ? "&list-type=2" : "");
                    String from = after.isEmpty()
                            ? ""
                            : (version == 2 ? "&start-after=" : "&marker=") + Urls.encode(s3.prefix() + after);
                    for (boolean more = true; more; ) {
                        Api.Answer page = s3.get(query + from);
                        assertThat(page.elements("Key").size()
                                        + page.elements("CommonPrefixes><Prefix")
                                                .size())
                                .isLessThanOrEqualTo(limit);
                        seen.accept(page);
                        more = page.elements("IsTruncated").contains("true");
                        from = !more
                                ? ""
                                : version == 2
                                        ? "&continuation-token="
                                                + Urls.encode(page.elements("NextContinuationToken")
                                                        .get(0))
                                        : "&marker="
                                                + Urls.encode(page.elements("NextMarker")
                                                        .get(0));
                    }
                });
    }

    private static S3Call upload(Random random, String key, boolean withTags) {
        List<String> texts =
                random.nextInt(4) == 0 ? List.of("x".repeat(5 << 20), text(random)) : List.of(text(random));
        List<String> headers = attributes(random, withTags);
        boolean aborted = random.nextInt(4) == 0;
        return new S3Call(
                "Upload " + key + " in " + texts.size() + " " + headers + (aborted ? " aborted" : ""), (s3, seen) -> {
                    String upload = s3.begin(encoded(key), headers.toArray(String[]::new));
                    String parts = IntStream.range(0, texts.size())
                            .mapToObj(i -> s3.part(upload, i + 1, texts.get(i)))
                            .collect(Collectors.joining());
                    if (aborted) {
                        seen.accept(s3.send("DELETE", upload, ""));
                    }
                    seen.accept(s3.complete(upload, parts).send());
                });
    }

    private static S3Call tag(Random random, String key) {
        String xml =
                "<Tagging><TagSet><Tag><Key>k</Key><Value>" + random.nextInt(3) + "</Value></Tag></TagSet></Tagging>";
        String method = pick(random, List.of("GET", "PUT", "DELETE"));
        return new S3Call(method + " the tags of " + key, (s3, seen) -> {
            seen.accept(s3.send(method, encoded(key) + "?tagging", method.equals("PUT") ? xml : ""));
            seen.accept(s3.get(encoded(key) + "?tagging"));
        });
    }

    boolean isAnsweredWithMd5() {
        return name.startsWith("PutObject");
    }

    /** What a client would make of the answers. Keys are given without the storage prefix. */
    Map<String, List<String>> sendTo(S3Api s3) {
        Map<String, List<String>> found = new TreeMap<>();
        BiConsumer<String, String> add = (field, value) ->
                found.computeIfAbsent(field, any -> new ArrayList<>()).add(value);
        requests.accept(s3, answer -> {
            add.accept("status", Integer.toString(answer.status()));
            if (answer.text().startsWith("<?xml")) {
                ELEMENTS.stream()
                        .filter(element -> answer.status() < 400 || element.equals("Code"))
                        .forEach(element -> answer.elements(element)
                                .forEach(text -> add.accept(
                                        element,
                                        text.replaceAll("&quot;|&#34;|\"", "").replaceFirst("^" + s3.prefix(), ""))));
            } else if (answer.status() < 300) {
                add.accept("body", answer.text().length() + " " + crc32(answer.text()));
                Optional.ofNullable(answer.header("ETag"))
                        .ifPresent(etag -> add.accept("ETag", etag.replace("\"", "")));
                answer.response().headers().map().forEach((header, values) -> {
                    if (HEADERS.matcher(header).matches() && name.matches("(GET|HEAD) .*")) {
                        values.forEach(value -> add.accept(header, value));
                    }
                });
            }
        });
        found.computeIfPresent(
                "status",
                (field, all) ->
                        name.startsWith("List") ? all.stream().distinct().toList() : all);
        return found;
    }

    @Override
    public String toString() {
        return name;
    }
}
