package io.fencegate.storage.s3;

import java.io.IOException;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;

/**
 * MinIO closes the connection after a 412 without saying so. Left in the pool, it would cost the next swap its answer,
 * and so turn a clear refusal into an unknown outcome.
 */
public record DropAfterPreconditionFailed(SdkHttpClient client) implements SdkHttpClient {
    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
        ExecutableHttpRequest prepared = client.prepareRequest(request);
        return new ExecutableHttpRequest() {
            @Override
            public HttpExecuteResponse call() throws IOException {
                HttpExecuteResponse response = prepared.call();
                if (response.httpResponse().statusCode() != 412) {
                    return response;
                }
                prepared.abort();
                return HttpExecuteResponse.builder()
                        .response(response.httpResponse())
                        .build();
            }

            @Override
            public void abort() {
                prepared.abort();
            }
        };
    }

    @Override
    public void close() {
        client.close();
    }
}
