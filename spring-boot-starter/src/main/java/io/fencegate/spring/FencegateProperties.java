package io.fencegate.spring;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code fencegate.*} properties.
 *
 * @param url the gateways
 * @param lockUrl the lock services, where they run apart
 * @param caFile PEM certificates to trust in place of the JVM's own
 */
@ConfigurationProperties("fencegate")
public record FencegateProperties(
        @DefaultValue("http://127.0.0.1:7400") List<URI> url,
        @DefaultValue List<URI> lockUrl,
        @Nullable String apiKey,
        @Nullable String caFile,
        @Nullable String owner,
        @DefaultValue("30s") Duration timeout,
        @DefaultValue Retry retry,
        @DefaultValue Lock lock) {

    /** See {@link io.fencegate.client.RetryPolicy}. */
    public record Retry(
            @DefaultValue("10") int maxAttempts,
            @DefaultValue("25ms") Duration firstDelay,
            @DefaultValue("2s") Duration maxDelay) {}

    /** The defaults of {@link Locked}. This prefix goes before the annotation's own. */
    public record Lock(
            @DefaultValue("") String prefix,
            @DefaultValue("30s") Duration ttl,
            @DefaultValue("0s") Duration waitUpTo,
            @Nullable Duration refresh) {}

    @Override
    public String toString() {
        return "Fencegate at " + url;
    }
}
