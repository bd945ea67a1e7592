package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.internal.HeaderText;
import java.nio.charset.CharacterCodingException;
import java.util.Locale;
import java.util.function.Supplier;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;

/**
 * The SDK cannot sign a header that is not ASCII. So such attributes of a new upload go into the query on MinIO, which reads
 * them from there too, and are put into their ASCII forms elsewhere. A form's Content-Type goes into the query as well,
 * because MinIO takes a POST with it for a browser's upload.
 */
record NonAsciiHeaders(Supplier<StoreProfile> profile) implements ExecutionInterceptor {
    @Override
    public SdkHttpRequest modifyHttpRequest(Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
        if (!(context.request() instanceof CreateMultipartUploadRequest)) {
            return context.httpRequest();
        }
        SdkHttpRequest.Builder request = context.httpRequest().toBuilder();
        context.httpRequest().forEachHeader((name, values) -> {
            String value = String.join(",", values);
            boolean form = name.equalsIgnoreCase("Content-Type")
                    && value.toLowerCase(Locale.ROOT).contains("multipart/form-data");
            boolean ascii = US_ASCII.newEncoder().canEncode(value);
            if (!profile.get().has(Trait.HEADERS_IN_QUERY)) {
                if (!ascii) {
                    request.putHeader(name, asAscii(name, value));
                }
            } else if (form || !ascii) {
                request.removeHeader(name).putRawQueryParameter(name, asUtf8(name, value));
            }
        });
        return request.build();
    }

    static String asAscii(String name, String bytes) {
        return HeaderText.ascii(name, asUtf8(name, bytes));
    }

    /** Each character of a header stands for one byte. */
    private static String asUtf8(String name, String bytes) {
        try {
            return UTF_8.newDecoder().decode(ISO_8859_1.encode(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw STORE_REFUSED
                    .because("The object's %s is not UTF-8, so a write cannot keep it. Set or remove it.", name)
                    .causedBy(e);
        }
    }
}
