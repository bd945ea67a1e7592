package io.fencegate.cli;

import io.fencegate.cli.terminal.Durations;
import io.fencegate.client.LockBusyException;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import javax.net.ssl.SSLHandshakeException;

/** Puts failures into the command line's own words. */
final class Explanations {
    private Explanations() {}

    /** Empty for a failure that nobody foresaw. */
    static Optional<String> of(Exception failure) {
        if (failure instanceof LockBusyException busy) {
            return Optional.of(busy.holders().stream()
                            .findFirst()
                            .map(Explanations::holder)
                            .orElse("The lock is busy: an earlier request is waiting for it.")
                    + "  run, put, rm and edit can wait for it with --wait.");
        }
        if (failure.getCause() instanceof SSLHandshakeException handshake) {
            String reason = Text.rootMessage(handshake);
            return Optional.of(
                    reason.contains("certification path")
                            ? "The server's certificate is not trusted. Pass the certificate of its authority with --ca-file."
                            : "The TLS handshake failed: " + reason);
        }
        if (failure instanceof IOException || failure instanceof UncheckedIOException) {
            return Optional.of(Text.rootMessage(failure));
        }
        boolean foreseen = failure instanceof IllegalArgumentException
                || failure.getClass().getName().startsWith("io.fencegate.");
        return foreseen ? Optional.of(String.valueOf(failure.getMessage())) : Optional.empty();
    }

    private static String holder(LeaseInfo lease) {
        String text = lease.kept()
                ? "%s has run already: '%s' keeps it for another %s. To run it again now, use 'fencegate revoke %d'."
                : "%s is locked by '%s', for %s unless that is renewed (lease %d).";
        return text.formatted(
                String.join(", ", lease.names()), lease.owner(), Durations.format(lease.expiresInMs()), lease.number());
    }
}
