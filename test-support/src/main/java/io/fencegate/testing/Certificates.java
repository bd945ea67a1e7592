package io.fencegate.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A self-signed certificate for one IP address or host name, and its key, as PEM files. */
public record Certificates(Path certificate, Path key) {
    public static Certificates forAddress(String address) {
        return forAddress(address, "rsa:2048");
    }

    /** The kind of key is an argument of openssl's {@code -newkey}. */
    public static Certificates forAddress(String address, String kindOfKey) {
        Path folder = Scratch.folder();
        String command = "openssl req -x509 -newkey " + kindOfKey
                + " -nodes -days 2 -subj /CN=test -keyout key.pem -out cert.pem -addext subjectAltName="
                + (address.matches("[0-9.]+") ? "IP:" : "DNS:") + address;
        new Child(List.of(command.split(" ", -1)), Map.of(), folder).succeed();
        return new Certificates(folder.resolve("cert.pem"), folder.resolve("key.pem"));
    }
}
