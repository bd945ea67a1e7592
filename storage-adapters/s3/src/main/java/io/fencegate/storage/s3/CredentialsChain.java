package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.internal.Text;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;

/** The SDK's usual sources of credentials, with a failure that says which of them went wrong. */
final class CredentialsChain implements AutoCloseable {
    /** The SDK lists every source with its complaint. A source that was simply not set up says one of these. */
    private static final Pattern NOT_SET_UP = Pattern.compile(
            "(?s).*(Access key must be specified|environment variable \\w+ or the \\w+ ?property|contained no credentials for profile 'default'|Cannot fetch credentials from container|IMDS credentials have been disabled).*");

    private final DefaultCredentialsProvider chain =
            DefaultCredentialsProvider.builder().build();

    AwsCredentials resolve() {
        try {
            return chain.resolveCredentials();
        } catch (SdkException e) {
            List<String> causes = Stream.of(
                            String.valueOf(e.getMessage()).split("(?:: \\[|, )(?=\\w+Provider\\([^:]*\\): )"))
                    .skip(1)
                    .filter(complaint -> !NOT_SET_UP.matcher(complaint).matches())
                    .map(complaint ->
                            complaint.substring(complaint.indexOf("): ") + 3).replaceFirst("]$", ""))
                    .toList();
            throw UNAVAILABLE
                    .because(
                            "No AWS credentials could be loaded. %s",
                            causes.isEmpty()
                                    ? "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use a profile or role."
                                    : Text.oneLine(String.join(" ", causes)))
                    .causedBy(e);
        }
    }

    @Override
    public void close() {
        chain.close();
    }
}
