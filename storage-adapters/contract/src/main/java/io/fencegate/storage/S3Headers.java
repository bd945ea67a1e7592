package io.fencegate.storage;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;

import io.fencegate.protocol.internal.Urls;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The headers with which S3 chooses and shows what only an S3 store keeps with an object. */
public final class S3Headers {
    /** The headers of the key and of the other terms start with it too. */
    public static final String ENCRYPTION = "x-amz-server-side-encryption";

    public static final String TAGS = "x-amz-tagging";
    public static final String STORAGE_CLASS = "x-amz-storage-class";
    public static final String EXPIRES = "expires";
    public static final String REDIRECT = "x-amz-website-redirect-location";

    private S3Headers() {}

    /** The value of {@link #TAGS}. Equal tags give the same text, and none give an empty one. */
    public static String ofTags(Map<String, String> tags) {
        return new TreeMap<>(tags)
                .entrySet().stream()
                        .map(tag -> Urls.encode(tag.getKey()) + "=" + Urls.encode(tag.getValue()))
                        .collect(Collectors.joining("&"));
    }

    /** For any other store. Fails with {@code store-refused} if one of the headers asks for something. */
    public static void requireNone(Map<String, String> asked) {
        asked.forEach((name, value) -> {
            if (!value.isEmpty()) {
                throw STORE_REFUSED.because(
                        "Only S3 storage can keep what %s asks for, and this is none. Nothing was written.", name);
            }
        });
    }
}
