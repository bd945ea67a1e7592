package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.BAD_TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;

class TokenPropertiesTest {
    private static final String SEED = "7400";

    @Property(seed = SEED)
    void aTokenSurvivesItsTextAndNeverPrintsItsSecret(
            @ForAll @LongRange(min = 1, max = Limits.MAX_TOKEN_NUMBER) long number,
            @ForAll @AlphaChars @StringLength(min = 1, max = 128) String secret) {
        Token token = new Token(number, secret);

        assertThat(Token.parse(token.text() + "\r\n")).isEqualTo(token);
        assertThat(token.toString()).isEqualTo(Long.toString(number));
    }

    @Property(seed = SEED, tries = 5000)
    void aTokenHasOneSpelling(
            @ForAll @Chars({'0', '1', '9', '.', '-', '+', 'a', '"', '٣'}) @StringLength(max = 6) String text) {
        try {
            assertThat(Token.parse(text).text()).isEqualTo(text);
        } catch (ProblemException refused) {
            assertThat(refused.code()).isEqualTo(BAD_TOKEN);
        }
    }

    @Property(seed = SEED)
    void aNumberThatADoubleCannotHoldIsRefused(@ForAll @LongRange(min = Limits.MAX_TOKEN_NUMBER + 1) long number) {
        assertThatThrownBy(() -> Token.parse(number + ".hush"))
                .hasMessageContaining("NUMBER.SECRET")
                .hasMessageNotContaining("hush");
    }
}
