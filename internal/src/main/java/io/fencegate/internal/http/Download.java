package io.fencegate.internal.http;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * An answer whose body is still arriving. It is fetched with the JDK's older client, which reads straight into the
 * caller's buffer. The newer one passes 16 KiB at a time from thread to thread, and only a JVM flag changes that.
 */
public record Download(int status, HttpHeaders headers, InputStream body) {
    /** Takes over a download, and with it the duty to close the body. */
    public interface Reader<T> {
        T read(Download download) throws IOException;
    }

    /** Each read of the body fails once it has had no byte for as long as the timeout. */
    static Download start(
            URI url,
            Map<String, String> headers,
            @Nullable SSLSocketFactory tls,
            Duration connectTimeout,
            Duration timeout)
            throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        if (tls != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls);
        }
        connection.setInstanceFollowRedirects(false);
        connection.setUseCaches(false);
        connection.setConnectTimeout(millis(connectTimeout));
        connection.setReadTimeout(millis(timeout));
        connection.setRequestProperty("Accept", "*/*");
        headers.forEach(connection::setRequestProperty);
        int status = connection.getResponseCode();
        Map<String, List<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        connection.getHeaderFields().forEach((name, values) -> {
            // The status line has no name.
            if (name != null) {
                fields.put(name, values);
            }
        });
        return new Download(
                status,
                HttpHeaders.of(fields, (name, value) -> true),
                status < 400
                        ? connection.getInputStream()
                        : requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream()));
    }

    private static int millis(Duration time) {
        return (int) Math.min(Integer.MAX_VALUE, time.toMillis());
    }
}
