package io.fencegate.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.internal.Text;
import io.fencegate.protocol.internal.Urls;
import java.net.URI;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PathPropertiesTest {
    private static final String SEED = "7400";

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of(
                        "a",
                        "b",
                        "/",
                        "/",
                        ".",
                        "..",
                        " ",
                        "+",
                        "%",
                        "%2F",
                        "?",
                        "#",
                        "\\",
                        "é",
                        "e\u0301",
                        "日",
                        "\uFFFD",
                        "😀",
                        "\uD83D",
                        "\n",
                        "\0",
                        "\u0085",
                        "_fencegate")
                .list()
                .ofMaxSize(6)
                .map(pieces -> String.join("", pieces));
    }

    @Provide
    Arbitrary<FilePath> paths() {
        return texts().map(FilePath::ifValid).filter(Optional::isPresent).map(Optional::orElseThrow);
    }

    @Provide
    Arbitrary<LockName> names() {
        return Arbitraries.of("a", "ab", "b")
                .list()
                .ofMinSize(1)
                .ofMaxSize(3)
                .flatMap(segments ->
                        Arbitraries.of("", "/").map(end -> new LockName(String.join("/", segments) + end)));
    }

    @Property(seed = SEED, tries = 5000)
    void aPathIsAcceptedExactlyWhenTheGrammarAllowsIt(@ForAll("texts") String text) {
        String segment = "(?!\\.\\.?(/|\\z))[^/\\p{Cc}\\p{Cs}]+";
        boolean allowed = text.matches("(?!_fencegate(/|\\z))" + segment + "(/" + segment + ")*");

        assertThat(FilePath.ifValid(text).map(FilePath::value))
                .isEqualTo(allowed ? Optional.of(text) : Optional.empty());
    }

    @Property(seed = SEED)
    void aPathSurvivesAUrlUnchanged(@ForAll("paths") FilePath path) {
        URI url = URI.create("http://localhost/" + Urls.encode(path.value())).normalize();

        assertThat(Urls.decode(url.getRawPath())).isEqualTo("/" + path);
    }

    @Property(seed = SEED)
    void bytesDecodeToThemselvesOrAreRefused(@ForAll byte[] bytes) {
        String encoded = HexFormat.of().withPrefix("%").formatHex(bytes);
        if (Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes)) {
            assertThat(Urls.decode(encoded).getBytes(UTF_8)).isEqualTo(bytes);
        } else {
            assertThatThrownBy(() -> Urls.decode(encoded)).hasMessageContaining("UTF-8");
        }
    }

    @Property(seed = SEED)
    void byteOrderIsTheOrderOfUtf8(@ForAll("paths") FilePath left, @ForAll("paths") FilePath right) {
        int expected = Arrays.compareUnsigned(
                left.value().getBytes(UTF_8), right.value().getBytes(UTF_8));

        assertThat(Integer.signum(Text.BYTE_ORDER.compare(left.value(), right.value())))
                .isEqualTo(Integer.signum(expected));
    }

    @Property(seed = SEED)
    void coveringNamesAreTheNamesThatCover(@ForAll("names") LockName holder, @ForAll("names") LockName name) {
        assertThat(name.coveringNames().contains(holder.value())).isEqualTo(holder.covers(name));
    }
}
