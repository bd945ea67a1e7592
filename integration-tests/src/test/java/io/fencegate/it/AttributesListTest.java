package io.fencegate.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** The list of {@code put -r --attributes} is applied, or its fault is named before anything is written. */
@Tag("slow")
class AttributesListTest extends Shell {
    private static final String PUT = "fencegate put -r --attributes list up in";
    private static final String COMPOSED = "\u00f6";
    private static final String DECOMPOSED = "o\u0308";
    private static final String FIRST = line("a", "br");
    private static final String SECOND = line(COMPOSED, "gzip");

    /** With every field that {@code get -r} writes for such a file. */
    private static String line(String path, String encoding) {
        return """
                {"format":1,"path":"%s","version":{"etag":"\\"1\\"","size":1,"contentType":"text/csv",\
                "contentEncoding":"%s","metadata":{},\
                "writer":{"key":"anyone","owner":"me","number":7,"at":"2027-01-01T00:00:00Z"}}}
                """.formatted(path, encoding);
    }

    private void prepare(byte[] list, String... files) throws IOException {
        Files.write(folder.resolve("list"), list);
        Files.createDirectory(folder.resolve("in"));
        for (String file : files) {
            Files.writeString(folder.resolve("in").resolve(file), "x");
        }
    }

    private String stored(String name, String header) {
        return api.get(Api.file("up/" + name)).expect(200).header(header);
    }

    private static Arguments list(String kind, String text) {
        return argumentSet(kind, (Object) text.getBytes(UTF_8));
    }

    static Stream<Arguments> usableLists() {
        return Stream.of(
                list(
                        "a byte order mark, CRLF and blank lines",
                        ("\uFEFF" + FIRST + "\n" + SECOND).replace("\n", "\r\n")),
                list("spread over lines, as jq prints it", (FIRST + SECOND).replace(",", ",\n  ")),
                list("paths as find and macOS give them", line("./a", "br") + line(DECOMPOSED, "gzip")),
                list("a file twice, with the same attributes", FIRST + SECOND + SECOND.replace(":7", ":8")),
                argumentSet("UTF-16", (Object) (FIRST + SECOND).getBytes(UTF_16)));
    }

    @ParameterizedTest
    @MethodSource("usableLists")
    void aListIsAppliedHoweverItWasSaved(byte[] list) throws IOException {
        prepare(list, "a", COMPOSED);

        assertThat(failing(0, PUT)).isEmpty();

        assertThat(stored("a", "Content-Encoding")).isEqualTo("br");
        assertThat(stored(COMPOSED, "Content-Encoding")).isEqualTo("gzip");
    }

    private static Arguments fault(String text, String cause) {
        return argumentSet(cause, text.getBytes(UTF_8), cause);
    }

    static Stream<Arguments> faultyLists() {
        return Stream.of(
                fault("\n", "It is empty."),
                fault(line("in/a", "br") + line("in/b", "br"), "Line 1 names 'in/a', which is no file in"),
                fault(FIRST + line("renamed", "gzip"), "Line 2 names 'renamed', which is no file in"),
                fault(FIRST + SECOND + line("./a", "gzip"), "Lines 1 and 3 give 'a' different attributes."),
                fault(FIRST + SECOND.replace("contentEnc", "contentenc"), "Unknown field 'contentencoding' at line 2."),
                fault(FIRST + SECOND.replace("\"path", "\"gzip\":1,\"path"), "Unknown field 'gzip' at line 2."),
                fault(FIRST + "{\"format\":1,\"path\":\"b\"}", "Line 2 needs a 'path' and a 'version'."),
                fault(FIRST + SECOND.replace("{}", "[]"), "'version.metadata' at line 2 must be an object"),
                fault(FIRST + SECOND.replace("{}", "{\"k\":null}"), "Line 2: the metadata 'k' has no value."),
                fault(FIRST + line(COMPOSED, "gzip\\n"), "Line 2: Content-Encoding may not hold control characters"),
                fault(FIRST + "{\"format\":2,\"new\":1}", "Line 2 has format 2, and this version knows up to 1."),
                fault(FIRST + "oops\n" + SECOND, "Not valid JSON at line 2"),
                fault(FIRST.replace("}}}", "}}") + SECOND, "in the object that starts at line 1"),
                argumentSet("ISO-8859-1", (FIRST + SECOND).getBytes(ISO_8859_1), "line 2: Invalid UTF-8"));
    }

    @ParameterizedTest
    @MethodSource("faultyLists")
    void aFaultIsNamedWithItsLineAndNothingIsWritten(byte[] list, String cause) throws IOException {
        prepare(list, "a", COMPOSED);

        assertThat(failing(1, PUT)).hasLineCount(1).contains("Cannot use the attributes in list: ", cause);

        assertThat(api.get("/v1/files").json().findValuesAsText("path")).isEmpty();
    }

    @Test
    void namesThatDifferOnlyInTheirUnicodeFormKeepTheirOwnAttributes() throws IOException {
        prepare((SECOND + line(DECOMPOSED, "br")).getBytes(UTF_8), COMPOSED, DECOMPOSED);

        shell(PUT).succeed();

        assertThat(stored(COMPOSED, "Content-Encoding")).isEqualTo("gzip");
        assertThat(stored(DECOMPOSED, "Content-Encoding")).isEqualTo("br");
    }

    @Test
    void aFileThatWasAddedOrRemovedSinceIsMentioned() throws IOException {
        prepare((FIRST + SECOND).getBytes(UTF_8), "a");

        assertThat(failing(0, PUT)).contains("Line 2 names '" + COMPOSED + "', which is no file in");
        assertThat(stored("a", "Content-Encoding")).isEqualTo("br");

        Files.writeString(folder.resolve("in").resolve(COMPOSED), "x");
        assertThat(failing(0, "echo new > in/b; " + PUT)).contains("no line for 'b'");
        assertThat(store.text("up/b")).contains("new\n");
    }

    @Test
    void aListThatHoldsADownloadNameAsItsBytesGivesTheRightName() throws IOException {
        String bytes = new String("attachment; filename=Größen.pdf".getBytes(UTF_8), ISO_8859_1);
        prepare(
                FIRST.replace("\"metadata", "\"contentDisposition\":\"" + bytes + "\",\"metadata")
                        .getBytes(UTF_8),
                "a");

        shell(PUT).succeed();

        assertThat(stored("a", "Content-Disposition")).isEqualTo("attachment; filename*=UTF-8''Gr%C3%B6%C3%9Fen.pdf");
    }

    @Test
    void textThatMinioHoldsAsRawUtf8MovesToAnotherStore() {
        DirectStore bucket = DirectStore.Kind.S3.fresh();
        String key = bucket.location().replaceFirst("s3://[^/]+/", "") + "/a";
        // The SDK cannot sign such headers, and MinIO takes them from the query too.
        bucket.s3()
                .putObject(
                        put -> put.bucket(bucket.bucket())
                                .key(key)
                                .overrideConfiguration(request -> request.putRawQueryParameter(
                                                "Content-Disposition", "attachment; filename=\"Größen.pdf\"")
                                        .putRawQueryParameter("x-amz-meta-title", "voilà")),
                        RequestBody.fromString("x"));
        try (FencegateServer source = FencegateServer.start(new Settings()
                .listen("127.0.0.1:0")
                .storage(bucket.location())
                .s3Endpoint(bucket.server())
                .locks("memory"))) {
            shell("fencegate get --url " + source.uri() + " -r --attributes list '' in; " + PUT)
                    .succeed();
        }

        assertThat(folder.resolve("list")).content(UTF_8).contains("Größen.pdf", "voilà");
        assertThat(stored("a", "Content-Disposition")).isEqualTo("attachment; filename*=UTF-8''Gr%C3%B6%C3%9Fen.pdf");
        assertThat(stored("a", "Fencegate-Meta-Title")).isEqualTo("=?UTF-8?B?dm9pbMOg?=");
    }
}
