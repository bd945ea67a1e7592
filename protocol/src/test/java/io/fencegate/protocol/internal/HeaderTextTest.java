package io.fencegate.protocol.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderTextTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            attachment;filename="a b.pdf"                        | attachment;filename="a b.pdf"
            attachment; filename="Größen.pdf"                    | attachment; filename*=UTF-8''Gr%C3%B6%C3%9Fen.pdf
            inline;filename = ö 1.pdf ; size=3                   | inline; filename*=UTF-8''%C3%B6%201.pdf; size=3
            inline; a="x;b=y"; filename="ö; \\"$1*+/%'"          | inline; a="x;b=y"; filename*=UTF-8''%C3%B6%3B%20%22%241%2A%2B%2F%25%27
            inline; filename="😀"                                | inline; filename*=UTF-8''%F0%9F%98%80
            inline; filename="ö"; FILENAME*=UTF-8''%C3%B6        | inline; FILENAME*=UTF-8''%C3%B6
            inline; filename=o; filename*=UTF-8''ö%20.pdf        | inline; filename=o; filename*=UTF-8''%C3%B6%20.pdf
            ö                                                    | =?UTF-8?B?w7Y=?=
            """)
    void aDownloadNameTakesTheFormThatBrowsersRead(String text, String sent) {
        assertThat(HeaderText.ascii("content-disposition", text)).isEqualTo(sent);
    }

    @Test
    void aTypeStaysReadableBesideItsParameter() {
        assertThat(HeaderText.ascii("Content-Type", "application/pdf; name=\"ö.pdf\""))
                .isEqualTo("application/pdf; name*=UTF-8''%C3%B6.pdf");
    }

    @Test
    void anyOtherValueBecomesOneEncodedWord() {
        assertThat(HeaderText.ascii("x-amz-meta-title", "a; b=ö")).isEqualTo("=?UTF-8?B?YTsgYj3Dtg==?=");
        assertThat(HeaderText.ascii("x-amz-meta-title", "a; b=o")).isEqualTo("a; b=o");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "Größen.pdf", "報告 à 😀"})
    void receivedBytesAreReadAsUtf8AndOtherTextStays(String text) {
        assertThat(HeaderText.fromBytes(new String(text.getBytes(UTF_8), ISO_8859_1)))
                .isEqualTo(text);
        assertThat(HeaderText.fromBytes(text)).isEqualTo(text);
    }
}
