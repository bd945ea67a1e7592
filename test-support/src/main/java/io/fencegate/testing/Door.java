package io.fencegate.testing;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The two ways to a gateway's files under a lease. */
public enum Door {
    V1,
    S3;

    /** Requests of one holder to one gateway. */
    public interface Holder {
        CompletableFuture<Api.Answer> start(String method, String path, String body);

        default Api.Answer send(String method, String path, String body) {
            return start(method, path, body).join();
        }

        Api.Answer list(String folder);

        List<String> pathsIn(Api.Answer listing);
    }

    /** Throws an {@link IllegalStateException} if the gateway gives no credentials. */
    public Holder open(Api gateway, String token) {
        return this == V1 ? new WithToken(gateway, token) : new WithCredentials(S3Api.of(gateway, Api.TOKEN, token));
    }

    private record WithToken(Api gateway, String token) implements Holder {
        @Override
        public CompletableFuture<Api.Answer> start(String method, String path, String body) {
            return gateway.start(method, Api.file(path), body, Api.TOKEN, token);
        }

        @Override
        public Api.Answer list(String folder) {
            return gateway.get("/v1/files?prefix=" + folder, Api.TOKEN, token);
        }

        @Override
        public List<String> pathsIn(Api.Answer listing) {
            return listing.json().findValuesAsText("path");
        }
    }

    private record WithCredentials(S3Api s3) implements Holder {
        @Override
        public CompletableFuture<Api.Answer> start(String method, String path, String body) {
            return s3.sign(method, path, body).start();
        }

        @Override
        public Api.Answer list(String folder) {
            return s3.get("?list-type=2&prefix=" + s3.prefix() + folder);
        }

        @Override
        public List<String> pathsIn(Api.Answer listing) {
            return listing.elements("Key").stream()
                    .map(key -> key.substring(s3.prefix().length()))
                    .toList();
        }
    }
}
