package io.fencegate.s3;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Query;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.web.StorableHeaders;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.server.Request;

/**
 * The line and the headers of a request, as they are signed.
 *
 * @param path decoded, with its first slash
 * @param query decoded
 * @param headers by their names in lower case. Each character of a value stands for one byte.
 */
record Message(String method, String path, Map<String, String> query, Map<String, String> headers) {
    static final String AMZ = "x-amz-";

    /** Fails with {@code bad-path} or {@code bad-request} if the URL can be read in more than one way. */
    static Message of(Request request) {
        Map<String, String> headers = new HashMap<>();
        for (HttpField field : request.getHeaders()) {
            headers.merge(
                    field.getLowerCaseName(),
                    requireNonNullElse(field.getValue(), ""),
                    (first, next) -> first + "," + next);
        }
        return of(
                request.getMethod(),
                String.valueOf(request.getHttpURI().getPath()),
                requireNonNullElse(request.getHttpURI().getQuery(), ""),
                headers);
    }

    static Message of(String method, String rawPath, String rawQuery, Map<String, String> headers) {
        return new Message(method, Urls.decode(rawPath), Query.parse(rawQuery.replace("+", "%20")), headers);
    }

    /** Empty for a request to the service itself. */
    String bucket() {
        return (path + "/").split("/", -1)[1];
    }

    /** Empty for a request to a bucket. */
    String key() {
        int slash = path.indexOf('/', 1);
        return slash < 0 ? "" : path.substring(slash + 1);
    }

    Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name));
    }

    boolean isConditional() {
        return headers.keySet().stream().anyMatch(name -> name.matches("(x-amz-)?if-.*"));
    }

    Optional<String> parameter(String name) {
        return Optional.ofNullable(query.get(name));
    }

    /** A parameter that counts something. */
    int count(String name, int otherwise) {
        return parameter(name)
                .map(text -> (int) Math.min(Integer.MAX_VALUE, number(name, text)))
                .orElse(otherwise);
    }

    static long number(String name, String text) {
        if (!text.strip().matches("[0-9]{1,18}")) {
            throw S3Error.INVALID_ARGUMENT.because("%s must be a whole number that is not negative.", name);
        }
        return Long.parseLong(text.strip());
    }

    /** The same request without the parameters of a presigned URL, and with the headers that its signer has moved into the URL. */
    Message withHeadersFromQuery(Set<String> signatureParameters) {
        Map<String, String> rest = new HashMap<>();
        Map<String, String> all = new HashMap<>(headers);
        query.forEach((name, value) -> {
            String header = name.toLowerCase(Locale.ROOT);
            String bytes = StorableHeaders.bytesOf(value);
            if (!header.startsWith(AMZ)) {
                rest.put(name, value);
            } else if (!signatureParameters.contains(name)
                    && !ContentChecksum.isPlaceholder(header, value)
                    && !bytes.equals(requireNonNullElse(all.put(header, bytes), bytes))) {
                throw S3Error.INVALID_REQUEST.because("%s has one value in the URL and another in a header.", header);
            }
        });
        return new Message(method, path, rest, all);
    }
}
