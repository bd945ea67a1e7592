package io.fencegate.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    record Count(int count) {}

    record Terms(long ttlMs, boolean renews) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"ttlMs": "30s"}  | 'ttlMs' at line 2 must be a whole number of milliseconds.
            {"renews": "yes"} | 'renews' at line 2 must be true or false.
            """)
    void aValueOfTheWrongTypeIsGivenWithItsLineAndTheRightType(String json, String message) {
        assertThatThrownBy(() -> Json.readStrictly(("\n" + json).getBytes(UTF_8), Terms.class))
                .hasMessage("The value of " + message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {"{\"count\": NaN} | Non-standard token 'NaN'", "// one | Unexpected character ('/' (code 47))"})
    void aSyntaxErrorNamesNoFeatureOfTheParser(String json, String reason) {
        assertThatThrownBy(() -> Json.readStrictly(json.getBytes(UTF_8), Count.class))
                .hasMessage("Not valid JSON at line 1: " + reason);
    }
}
