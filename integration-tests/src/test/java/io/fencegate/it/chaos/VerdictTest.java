package io.fencegate.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The checker bites. */
class VerdictTest {
    private static final String LOG = "sent f a\nacknowledged f a\nsent f b\nrefused f b\nsent f c\nacknowledged f";

    private static void check(String finalText, int leastAcknowledged) {
        Verdict.of(LOG, file -> finalText).assertSafe(leastAcknowledged);
    }

    @Test
    void anUpdateWithNoAnswerMayBeThereOrNot() {
        assertThatCode(() -> check(Ledger.write(List.of("a")), 1)).doesNotThrowAnyException();
        assertThatCode(() -> check(Ledger.write(List.of("a")) + Ledger.line("c"), 1))
                .doesNotThrowAnyException();
    }

    @Test
    void eachKindOfHarmFailsTheRun() {
        String whole = Ledger.write(List.of("a", "c"));

        assertThatThrownBy(() -> check(Ledger.write(List.of("c")), 1)).hasMessageContaining("lost");
        assertThatThrownBy(() -> check(Ledger.write(List.of("a", "b")), 1)).hasMessageContaining("refused updates");
        assertThatThrownBy(() -> check(whole + Ledger.line("a"), 1)).hasMessageContaining("twice");
        assertThatThrownBy(() -> check(whole, 2)).hasMessageContaining("progress");
        assertThatThrownBy(() -> Verdict.of(LOG + "\ntorn f d\n", file -> whole).assertSafe(1))
                .hasMessageContaining("torn");
        assertThat(Ledger.read(whole.replace(Ledger.line("c"), ""))).isEmpty();
        assertThat(Ledger.read(whole.replace(Ledger.line("c"), Ledger.line("d"))))
                .isEmpty();
    }
}
