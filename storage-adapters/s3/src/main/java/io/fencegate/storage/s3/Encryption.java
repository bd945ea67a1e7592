package io.fencegate.storage.s3;

import io.fencegate.storage.S3Headers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.S3Client;

/** Server-side encryption, as the headers that show it and ask for it. No header stands for none, or for the bucket's default. */
final class Encryption {
    static final String HEADER = S3Headers.ENCRYPTION;
    static final String KEY = HEADER + "-aws-kms-key-id";
    static final Map<String, String> SSE_S3 = Map.of(HEADER, "AES256");
    static final Map<String, String> SSE_KMS = Map.of(HEADER, "aws:kms");

    private Encryption() {}

    /** Those of the headers that choose the encryption. */
    static Map<String, String> in(Map<String, String> headers) {
        Map<String, String> chosen = new HashMap<>(headers);
        chosen.keySet().removeIf(name -> !name.startsWith(HEADER));
        return chosen;
    }

    /** The headers with that encryption in place of their own. */
    static Map<String, String> replacedIn(Map<String, String> headers, Map<String, String> encryption) {
        Map<String, String> changed = new HashMap<>(headers);
        changed.keySet().removeIf(name -> name.startsWith(HEADER));
        changed.putAll(encryption);
        return changed;
    }

    static boolean isSseS3(Map<String, String> headers) {
        return "AES256".equals(headers.get(HEADER));
    }

    /** The encryption of the first, unless that of the second is of a stronger kind. */
    static Map<String, String> stronger(Map<String, String> first, Map<String, String> second) {
        return in(strength(second) > strength(first) ? second : first);
    }

    /** The encryption of a file that would have the first, and whose write asks for the second. It is never the weaker one. */
    static Map<String, String> asked(Map<String, String> kept, Map<String, String> asked) {
        return asked.containsKey(KEY) ? stronger(asked, kept) : stronger(kept, asked);
    }

    static boolean isKms(Map<String, String> headers) {
        return strength(headers) > strength(SSE_S3);
    }

    private static int strength(Map<String, String> headers) {
        return List.of("", "AES256", "aws:kms", "aws:kms:dsse").indexOf(headers.getOrDefault(HEADER, ""));
    }

    /** What the operator has chosen: one of S3's own names, or else a KMS key. */
    static Map<String, String> named(String choice) {
        return Stream.of("AES256", "aws:kms", "aws:kms:dsse")
                .filter(choice::equalsIgnoreCase)
                .findFirst()
                .map(kind -> Map.of(HEADER, kind))
                .orElse(Map.of(HEADER, "aws:kms", KEY, choice));
    }

    /** The bucket's default. Fails with {@code store-refused} if the gateway may not read it. */
    static Map<String, String> defaultOf(S3Client s3, String bucket) {
        return S3Errors.unless(
                        List.of("ServerSideEncryptionConfigurationNotFoundError", "NotImplemented"),
                        () -> s3.getBucketEncryption(get -> get.bucket(bucket)).serverSideEncryptionConfiguration())
                .stream()
                .flatMap(configuration -> configuration.rules().stream())
                .flatMap(rule -> Stream.ofNullable(rule.applyServerSideEncryptionByDefault()))
                .findFirst()
                .map(standard -> standard.kmsMasterKeyID() == null
                        ? Map.of(HEADER, standard.sseAlgorithmAsString())
                        : Map.of(HEADER, standard.sseAlgorithmAsString(), KEY, standard.kmsMasterKeyID()))
                .orElse(Map.of());
    }
}
