package io.fencegate.cli.client;

import io.fencegate.protocol.S3Credentials;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The variables that send S3 tools to Fencegate, and nowhere else.
 *
 * @param caFile what the tools should trust, if not their own certificates
 */
record S3Environment(S3Credentials credentials, @Nullable String caFile) {
    static final String ONE_ADDRESS =
            "S3 tools take one address. With several URLs they get only the gateway that answered, and fail if it stops. For failover, give one URL of a load balancer or a DNS name.";

    /** Whatever could name another identity or endpoint. */
    private static final Pattern FOREIGN = Pattern.compile("(AWS|AMAZON|DUCKDB_S3|FSSPEC_S3)_\\w*|S3_ENDPOINT\\w*"
            + "|RCLONE_(S3|CONFIG_\\w+)_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|PROFILE|SHARED_CREDENTIALS_FILE|ROLE_\\w+)"
            + "|MC_HOST_.*|MC_CONFIG_ENV_FILE|MC_STS_ENDPOINT_.*"
            + "|PYICEBERG_CATALOG__\\w+__S3__(SESSION_TOKEN|PROFILE_NAME|ROLE_\\w+|SIGNER\\w*)");

    /** Its group is what all the variables of one PyIceberg catalog start with. */
    private static final Pattern ICEBERG_CATALOG = Pattern.compile("(PYICEBERG_CATALOG__\\w+?__)\\w+");

    /** Those of them that only tune a client. */
    private static final Pattern TUNING =
            Pattern.compile("AWS_(CA_BUNDLE|MAX_ATTEMPTS|RETRY_MODE|PAGER|DEFAULT_OUTPUT|CLI_\\w+|\\w+_CHECKSUM_\\w+)");

    static boolean isForeign(String name, Map<String, String> environment) {
        boolean ofS3Remote = name.matches("RCLONE_CONFIG_\\w+_ENDPOINT")
                && environment
                        .getOrDefault(name.replaceFirst("ENDPOINT$", "TYPE"), "s3")
                        .equals("s3");
        return ofS3Remote
                || (FOREIGN.matcher(name).matches() && !TUNING.matcher(name).matches());
    }

    void applyTo(Map<String, String> environment) {
        environment.keySet().removeIf(name -> isForeign(name, environment));
        environment.putAll(variables());
    }

    Map<String, String> variables() {
        Map<String, String> all = new TreeMap<>();
        BiConsumer<String, String> set =
                (names, value) -> Stream.of(names.split(" ", -1)).forEach(name -> all.put(name, value));
        boolean tls = "https".equals(credentials.endpoint().getScheme());
        set.accept("AWS_ACCESS_KEY_ID RCLONE_S3_ACCESS_KEY_ID", credentials.accessKeyId());
        set.accept("AWS_SECRET_ACCESS_KEY RCLONE_S3_SECRET_ACCESS_KEY", credentials.secretAccessKey());
        String region = AwsRegion.ofCaller().orElse(credentials.region());
        set.accept("AWS_REGION", region);
        set.accept(
                "AWS_DEFAULT_REGION", Connection.variable("AWS_DEFAULT_REGION").orElse(region));
        set.accept(
                "AWS_ENDPOINT_URL AWS_ENDPOINT_URL_S3 S3_ENDPOINT_URL RCLONE_S3_ENDPOINT",
                credentials.endpoint().toString());
        // A profile or a role would let a tool that is told to use it write straight to the store.
        set.accept("AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE BOTO_CONFIG", "/dev/null");
        set.accept("AWS_EC2_METADATA_DISABLED RCLONE_S3_ENV_AUTH", "true");
        set.accept("AWS_ALLOW_HTTP", Boolean.toString(!tls));
        set.accept("RCLONE_S3_PROVIDER", "Other");
        set.accept("DUCKDB_S3_ENDPOINT", credentials.endpoint().getRawAuthority());
        set.accept("DUCKDB_S3_USE_SSL", Boolean.toString(tls));
        // mc decodes nothing here. It splits at the last @, so one in the key id needs no escape.
        set.accept(
                "MC_HOST_fencegate",
                "%s://%s:%s@%s"
                        .formatted(
                                credentials.endpoint().getScheme(),
                                credentials.accessKeyId(),
                                credentials.secretAccessKey(),
                                credentials.endpoint().getRawAuthority()));
        for (String catalog : icebergCatalogs()) {
            set.accept(catalog + "S3__ENDPOINT", credentials.endpoint().toString());
            set.accept(catalog + "S3__REGION", region);
            set.accept(catalog + "S3__ACCESS_KEY_ID", credentials.accessKeyId());
            set.accept(catalog + "S3__SECRET_ACCESS_KEY", credentials.secretAccessKey());
        }
        set.accept("FENCEGATE_S3_BUCKET", credentials.bucket());
        if (tls && caFile != null) {
            set.accept("AWS_CA_BUNDLE", caFile);
        }
        return all;
    }

    /** PyIceberg takes an endpoint only for a catalog by name. These are its default one and those that the caller sets up. */
    private static List<String> icebergCatalogs() {
        Stream<String> named = System.getenv().keySet().stream()
                .map(ICEBERG_CATALOG::matcher)
                .filter(Matcher::matches)
                .map(variable -> variable.group(1));
        return Stream.concat(Stream.of("PYICEBERG_CATALOG__DEFAULT__"), named).toList();
    }
}
