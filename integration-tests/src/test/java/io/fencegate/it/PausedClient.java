package io.fencegate.it;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.RawHttp;
import java.io.IOException;
import java.net.URI;

/**
 * The client of the classic story, as a process of its own: it locks, reads, and writes when told to. It goes through
 * Fencegate or, given a storage location, straight to the store under the same lock.
 */
final class PausedClient {
    private PausedClient() {}

    public static void main(String[] arguments) throws IOException {
        Api api = new Api(URI.create(arguments[0]));
        String path = arguments[1];
        DirectStore direct = arguments.length > 2 ? DirectStore.at(arguments[2], arguments[3]) : null;

        String token = api.lock(path);
        String seen = direct == null
                ? api.read(path, token).expect(200).text()
                : direct.text(path).orElseThrow();
        api.post("/v1/leases/renew", "{'ttlMs': 500}", Api.TOKEN, token).expect(200);
        System.out.println("has read");

        System.in.read();
        if (direct == null) {
            // On a new connection, because the gateway may have been restarted meanwhile.
            String text = seen + ", A's update";
            try (RawHttp http = new RawHttp(api.base())) {
                http.head("PUT", Api.file(path), Api.TOKEN + ": " + token, "Content-Length: " + text.length());
                System.out.println("outcome: " + http.send(text).outcome());
            }
        } else {
            direct.write(path, seen + ", A's update");
            System.out.println("outcome: written");
        }
        System.exit(0);
    }
}
