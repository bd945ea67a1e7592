import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** Uploads a file whole and in parts, and downloads both. The arguments are the bucket, a key prefix and the file. */
final class Transfers {
    private static final int PART = 8 << 20;

    private Transfers() {}

    public static void main(String[] arguments) throws Exception {
        String bucket = arguments[0];
        String whole = arguments[1] + "whole";
        String inParts = arguments[1] + "in-parts";
        byte[] bytes = Files.readAllBytes(Path.of(arguments[2]));
        URI endpoint = URI.create(System.getenv("AWS_ENDPOINT_URL"));
        try (S3Client s3 = S3Client.builder().endpointOverride(endpoint).build()) {
            String host =
                    s3.utilities().getUrl(url -> url.bucket(bucket).key(whole)).getHost();
            System.out.println("host: " + host.replace(bucket, "BUCKET"));

            s3.putObject(put -> put.bucket(bucket).key(whole), RequestBody.fromBytes(bytes));
            uploadInParts(s3, bucket, inParts, bytes);
            for (String key : List.of(whole, inParts)) {
                byte[] back =
                        s3.getObjectAsBytes(get -> get.bucket(bucket).key(key)).asByteArray();
                System.out.println("same bytes: " + Arrays.equals(bytes, back));
            }
        }
    }

    private static void uploadInParts(S3Client s3, String bucket, String key, byte[] bytes) {
        String id = s3.createMultipartUpload(create -> create.bucket(bucket).key(key))
                .uploadId();
        List<CompletedPart> parts = new ArrayList<>();
        for (int start = 0; start < bytes.length; start += PART) {
            int number = parts.size() + 1;
            byte[] body = Arrays.copyOfRange(bytes, start, Math.min(start + PART, bytes.length));
            String etag = s3.uploadPart(
                            part -> part.bucket(bucket).key(key).uploadId(id).partNumber(number),
                            RequestBody.fromBytes(body))
                    .eTag();
            parts.add(CompletedPart.builder().partNumber(number).eTag(etag).build());
        }
        s3.completeMultipartUpload(
                complete -> complete.bucket(bucket).key(key).uploadId(id).multipartUpload(all -> all.parts(parts)));
    }
}
