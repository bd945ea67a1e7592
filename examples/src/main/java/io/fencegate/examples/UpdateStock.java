package io.fencegate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.client.Fencegate;
import java.net.URI;

/** Takes one apple from the stock. Any number of copies can run at once. Argument: the URL of Fencegate. */
public final class UpdateStock {
    private UpdateStock() {}

    public static void main(String[] arguments) {
        try (Fencegate fencegate = Fencegate.connect(URI.create(arguments[0]))) {
            byte[] left = fencegate.update("apples.txt", bytes -> {
                int apples = bytes.length == 0 ? 10 : Integer.parseInt(new String(bytes, UTF_8).strip());
                return (apples - 1 + "\n").getBytes(UTF_8);
            });
            System.out.print("Apples left: " + new String(left, UTF_8));
        }
    }
}
