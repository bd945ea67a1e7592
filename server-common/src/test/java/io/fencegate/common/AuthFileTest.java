package io.fencegate.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.SetupException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuthFileTest {
    private static final String FILE = """
            {
              "format": 3,
              "keys": [
                {"name": "admin", "role": "admin", "sha256": "%s"},
                {"name": "etl",
                 "prefixes": ["tables/"],
                 "role": "write", "sha256": "%s"}]}
            """.formatted("a".repeat(64), "b".repeat(64));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            3,          | "v3",        | The value of 'format' at line 2 must be a whole number.
            3,          | 1.5,         | The value of 'format' at line 2 must be a whole number.
            3,          | 0,           | Line 2 has format 0, but formats start at 1.
            3,          | 4, "new": 1, | Line 2 has format 4, and this version knows up to 3. Upgrade Fencegate.
            ["tables/"] | "tables/"    | The value of 'keys[1].prefixes' at line 6 must be a list in brackets.
            "write"     | ["write"]    | The value of 'keys[1].role' at line 7 must be text in quotes.
            "prefixes"  | "prefix"     | Unknown field 'prefix' at line 6. The fields are [expires, name, prefixes, role, sha256].
            "}]}        | "}]          | Not valid JSON at line 8: Unexpected end-of-input: expected close marker for Object
            "etl"       | "admin"      | needs a name of its own, of up to 64 letters, digits and . @ - _ (see key 2 of 2).
            """)
    void aMistakeIsNamedWithItsPlace(String right, String wrong, String cause, @TempDir Path folder)
            throws IOException {
        Path file = Files.writeString(folder.resolve("auth.json"), FILE.replace(right, wrong));

        assertThatThrownBy(() -> ApiKeys.load(file))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(file.toString())
                .hasMessageEndingWith(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aFileThatWindowsSavedIsRead(String charset, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("auth.json"), "\uFEFF" + FILE.replace("\n", "\r\n"), Charset.forName(charset));

        assertThat(ApiKeys.load(file).all()).map(key -> key.caller().name()).containsExactly("admin", "etl");
    }
}
