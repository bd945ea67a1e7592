package io.fencegate.cli.terminal;

import io.fencegate.protocol.internal.Text;

/** What commands tell their user, on standard error. */
public final class Messages {
    private Messages() {}

    /** A mistyped option can bring a whole URL into a message, so passwords are taken out. */
    public static void report(String message) {
        System.err.println("fencegate: "
                + Text.oneLine(message)
                        .replaceAll("://(?!\\[user:password@)\\S*@", "://***@")
                        .replaceAll("(?i)(password=)[^&\\s']*", "$1***"));
    }
}
