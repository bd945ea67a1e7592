package io.fencegate.storage.azure;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.core.util.HttpClientOptions;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import io.fencegate.common.Blob;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@link Blob} in Azure Blob Storage. */
public final class AzureBlob implements Blob {
    private static final Pattern FORM = Pattern.compile("azure://([a-z0-9-]+)(?:/(.*?)/?)?");

    private final BlockBlobClient blob;
    private final Duration timeout;

    private AzureBlob(BlockBlobClient blob, Duration timeout) {
        this.blob = blob;
        this.timeout = timeout;
    }

    public static Blob open(String url, @Nullable String connectionString, String key, Duration timeout) {
        Matcher parts = FORM.matcher(url);
        String prefix = parts.matches() ? requireNonNullElse(parts.group(2), "") : "/";
        if (!prefix.isEmpty() && FilePath.ifValid(prefix).isEmpty()) {
            throw new SetupException("An Azure location has the form azure://container/prefix.");
        }
        BlobContainerClient container;
        try {
            var http = new HttpClientOptions().setConnectTimeout(timeout).setResponseTimeout(timeout);
            container = new BlobContainerClientBuilder()
                    .connectionString(requireNonNull(connectionString).strip())
                    .containerName(parts.group(1))
                    .clientOptions(http.setWriteTimeout(timeout).setReadTimeout(timeout))
                    // A hidden repeat of a conditional write could fail against its own first attempt.
                    .retryOptions(new RequestRetryOptions(RetryPolicyType.FIXED, 1, (Duration) null, null, null, null))
                    .buildClient();
        } catch (RuntimeException malformed) {
            // Its message could repeat the key.
            throw new SetupException("azure:// needs a valid connection string in AZURE_STORAGE_CONNECTION_STRING.");
        }
        String name = (prefix.isEmpty() ? "" : prefix + "/") + key;
        return new AzureBlob(container.getBlobClient(name).getBlockBlobClient(), timeout);
    }

    /** Azure renews the header once a second, and not when the second begins. */
    @Override
    public Duration dateLag() {
        return Duration.ofMillis(1020);
    }

    @Override
    public Head head() {
        return call(
                () -> head(
                        blob.getPropertiesWithResponse(null, timeout, Context.NONE)
                                .getHeaders(),
                        true),
                Set.of(BlobErrorCode.BLOB_NOT_FOUND),
                absent -> head(absent.getResponse().getHeaders(), false));
    }

    private static Head head(HttpHeaders headers, boolean exists) {
        return new Head(
                exists ? etag(headers) : null,
                DateTimeFormatter.RFC_1123_DATE_TIME.parse(headers.getValue(HttpHeaderName.DATE), Instant::from));
    }

    /** The SDK strips the quotes in some answers and not in others. */
    private static String etag(HttpHeaders headers) {
        return '"' + headers.getValue(HttpHeaderName.ETAG).replace("\"", "") + '"';
    }

    @Override
    public Optional<Content> read() {
        return call(
                () -> {
                    var response = blob.downloadContentWithResponse(null, null, timeout, Context.NONE);
                    return Optional.of(new Content(response.getValue().toString(), etag(response.getHeaders())));
                },
                Set.of(BlobErrorCode.BLOB_NOT_FOUND),
                absent -> Optional.empty());
    }

    @Override
    public Optional<String> swap(String text, @Nullable String expectedEtag) {
        BlobRequestConditions condition =
                new BlobRequestConditions().setIfMatch(expectedEtag).setIfNoneMatch(expectedEtag == null ? "*" : null);
        var upload = new BlockBlobSimpleUploadOptions(BinaryData.fromString(text)).setRequestConditions(condition);
        return call(
                () -> Optional.of(etag(
                        blob.uploadWithResponse(upload, timeout, Context.NONE).getHeaders())),
                Set.of(
                        BlobErrorCode.CONDITION_NOT_MET,
                        BlobErrorCode.BLOB_ALREADY_EXISTS,
                        BlobErrorCode.BLOB_NOT_FOUND),
                lost -> Optional.empty());
    }

    /** No message of the SDK's is passed on: it can hold the request's URL, and with it a SAS token. */
    private static <T> T call(
            Supplier<T> request, Set<BlobErrorCode> answers, Function<BlobStorageException, T> answer) {
        try {
            return request.get();
        } catch (BlobStorageException e) {
            if (e.getErrorCode() != null && answers.contains(e.getErrorCode())) {
                return answer.apply(e);
            }
            throw failure(e.getStatusCode(), "Azure answered " + e.getStatusCode() + " " + e.getErrorCode() + ".")
                    .causedBy(e);
        } catch (RuntimeException e) {
            throw UNAVAILABLE
                    .because(
                            "Azure did not answer: %s",
                            requireNonNullElse(e.getCause(), e).getClass().getSimpleName())
                    .causedBy(e);
        }
    }

    private static ProblemException failure(int status, String answer) {
        return ((status >= 500 || status == 408 || status == 429) ? UNAVAILABLE : STORE_REFUSED).because("%s", answer);
    }

    @Override
    public void close() {}
}
