package io.fencegate.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.internal.Parallel;
import io.fencegate.storage.EditKeys;
import io.fencegate.testing.FaultProxy;
import java.io.ByteArrayInputStream;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** An edit never applies twice, also where its path has forgotten its key by the time of the repeat. */
class EditRetriesTest extends ClientTestBase {
    private static final String APPEND = "POST /v1/files/log";

    @AutoClose
    private final Fencegate patient = Fencegate.connect(proxy.http());

    private void forgetAllKeys() {
        forgetAllKeys(other, "log");
    }

    static void forgetAllKeys(Fencegate client, String path) {
        Parallel.forEach(
                IntStream.rangeClosed(0, EditKeys.WINDOW).iterator(),
                64,
                RuntimeException.class,
                i -> client.append(path, new byte[0]));
    }

    private CompletableFuture<Boolean> appendUntilCaught(FaultProxy.Hold hold) {
        CompletableFuture<Boolean> append = inBackground(() -> {
            patient.append("log", bytes("x"));
            return true;
        });
        assertThat(hold.caught()).succeedsWithin(PATIENCE);
        return append;
    }

    private static void assertUnknown(CompletableFuture<Boolean> append) {
        assertThat(append).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(OutcomeUnknownException.class);
    }

    @Test
    void aRepeatWhoseKeyMayBeForgottenIsNotApplied() {
        var append = appendUntilCaught(proxy.holdAnswer(request -> request.startsWith(APPEND)));
        forgetAllKeys();

        proxy.cutConnections();

        assertUnknown(append);
        assertThat(direct.text("log")).contains("x");
    }

    @Test
    void norIsAFirstAttemptThatArrivesLongAfterItsRepeat() {
        FaultProxy.Hold first = proxy.hold(request -> request.startsWith(APPEND));
        // This client gives up on the attempt by itself. A cut would also close the proxy's connection to the server.
        fencegate.append("log", bytes("x"));
        assertThat(first.caught()).isDone();
        forgetAllKeys();

        first.deliver();

        assertThat(direct.text("log")).contains("x");
    }

    @Test
    void onAnOldPathTheFirstEditFetchesAMarkAndALostOneIsStillRepeated() {
        forgetAllKeys();

        patient.append("log", bytes("a"));
        patient.append("log", bytes("b"));
        patient.edit("log", "append", Content.of(new ByteArrayInputStream(bytes("c"))));
        assertThat(proxy.requests()).isEqualTo(2 + 1 + 1);
        var append = appendUntilCaught(proxy.hold(request -> request.startsWith(APPEND)));
        proxy.cutConnections();

        assertThat(append).succeedsWithin(PATIENCE);
        assertThat(direct.text("log")).contains("abcx");
    }

    @Test
    void whereNoMarkLastsAnEditGoesWithoutOneAndIsNotSentSoAgain() {
        proxy.answer("(?s)" + APPEND + ".*Fencegate-Edit-Mark", 202, "");
        patient.append("log", bytes("a"));
        var append = appendUntilCaught(
                proxy.holdAnswer(request -> request.startsWith(APPEND) && !request.contains("Fencegate-Edit-Mark")));
        forgetAllKeys();

        proxy.cutConnections();

        assertUnknown(append);
        assertThat(direct.text("log")).contains("ax");
    }
}
