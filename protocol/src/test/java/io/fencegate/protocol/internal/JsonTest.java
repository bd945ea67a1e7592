package io.fencegate.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    record Count(int count) {}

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
