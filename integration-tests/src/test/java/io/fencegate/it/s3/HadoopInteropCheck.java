package io.fencegate.it.s3;

import io.fencegate.testing.DirectStore;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Hadoop and Spark, which both use S3A. */
class HadoopInteropCheck extends InteropCheck {
    private static final String COMPACTED = """
            rows at first: 0
            files before: 12
            files after: 3
            same rows: True""";

    private static final String COMPACTED_KEYS = """
            _SUCCESS
            day=0/part-00000-*.c000.snappy.parquet
            day=1/part-00000-*.c000.snappy.parquet
            day=2/part-00000-*.c000.snappy.parquet""";

    private static final String CLASS_PATH = System.getProperty("java.class.path");

    private static final String AWS_SDK = Stream.of(CLASS_PATH.split(":", -1))
            .filter(jar -> jar.matches(".*/(software/amazon|reactivestreams|httpcomponents)/.*"))
            .collect(Collectors.joining(":"));

    private static Job spark(String folder, String program) {
        return Job.locking(
                folder + "/",
                "spark-submit --master 'local[2]' --conf spark.ui.enabled=false --driver-java-options -XX:TieredStopAtLevel=1"
                        + " --driver-class-path \"$TOOLS/spark-submit/s3a/*:" + AWS_SDK + "\" $JOBS/" + program
                        + " s3a://${ROOT}" + folder);
    }

    @OnEveryStore
    void hadoopShell(DirectStore.Kind kind) {
        check(
                kind,
                Job.locking(
                        "w/",
                        "env CLASSPATH=$JOBS/hadoop-conf:'" + CLASS_PATH + "' $JOBS/hadoop_shell.sh s3a://${ROOT}w"),
                """
                first
                second
                done
                done/inbox
                done/inbox/two
                done/old
                done/old/empty""",
                "w/done/",
                "w/done/inbox/two",
                "w/done/old/empty/");
    }

    @OnEveryStore
    void hadoopWithVersion1OfTheSdk(DirectStore.Kind kind) {
        check(
                kind,
                Job.locking(
                        "w/",
                        "env CLASSPATH=\"$JOBS/hadoop-conf:$TOOLS/hadoop-3.3/*\" $JOBS/hadoop_transfers.sh s3a://${ROOT}w"),
                "same files",
                "w/final/large",
                "w/final/small");
    }

    @OnEveryStore
    void sparkCompacts(DirectStore.Kind kind) {
        check(kind, spark("orders", "spark_compact.py"), COMPACTED, below("orders/", COMPACTED_KEYS));
    }

    /** MinIO refuses this job with such a key, at its HEAD of {@code lake/tables/t}. */
    @OnEveryStore
    void sparkWithAKeyForOneNestedPrefix(DirectStore.Kind kind) {
        checkWithoutControl(
                kind,
                spark("lake/tables/t", "spark_compact.py").withKeyFor("lake/tables/t/"),
                COMPACTED,
                below("lake/tables/t/", COMPACTED_KEYS));
    }

    @OnEveryStore
    void sparkRestartsAStreamFromItsCheckpoint(DirectStore.Kind kind) {
        check(
                kind,
                spark("stream", "spark_stream.py").withoutSizesOf(".*/(sources|_spark_metadata)/.*\\d"),
                """
                read 3 and has [0, 1, 2]
                read 3 and has [0, 1, 2, 3, 4]
                read 0 and has [0, 1, 2, 3, 4]""",
                below("stream/", """
                checkpoint/ checkpoint/metadata
                checkpoint/commits/ checkpoint/commits/0 checkpoint/commits/1
                checkpoint/offsets/ checkpoint/offsets/0 checkpoint/offsets/1
                checkpoint/sources/0/ checkpoint/sources/0/0 checkpoint/sources/0/1
                checkpoint/state/0/0/1.delta checkpoint/state/0/0/1.delta.crc
                checkpoint/state/0/0/2.delta checkpoint/state/0/0/2.delta.crc
                checkpoint/state/0/0/_metadata/ checkpoint/state/0/0/_metadata/schema
                checkpoint/state/0/_metadata/ checkpoint/state/0/_metadata/metadata
                in/_SUCCESS in/part-00000-*-c000.snappy.parquet in/part-00000-*-c000.snappy.parquet
                out/_spark_metadata/ out/_spark_metadata/0 out/_spark_metadata/1
                out/part-00000-*-c000.snappy.parquet out/part-00000-*-c000.snappy.parquet"""));
    }
}
