package io.fencegate.internal.http;

import io.fencegate.protocol.internal.Urls;
import java.net.URI;
import java.util.List;

/** Equal servers. Requests stay with one until it fails. */
public final class Endpoints {
    private final List<URI> bases;
    private volatile int preferred;

    /** Throws an {@link IllegalArgumentException} if there is no URL, or one cannot be a server's. */
    public Endpoints(List<URI> urls) {
        if (urls.isEmpty()) {
            throw new IllegalArgumentException("Fencegate needs one or more URLs such as http://127.0.0.1:7400");
        }
        urls.forEach(url -> Urls.faultAsServer(url).ifPresent(fault -> {
            throw new IllegalArgumentException("Fencegate's URL is wrong. " + fault);
        }));
        this.bases = urls.stream()
                .map(url -> URI.create(url.toString().replaceAll("/*$", "") + "/v1/"))
                .toList();
    }

    URI current() {
        return bases.get(preferred);
    }

    void failed(URI base) {
        preferred = (bases.indexOf(base) + 1) % bases.size();
    }

    int size() {
        return bases.size();
    }
}
