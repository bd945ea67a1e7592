package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.Lease;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Python's libraries for files, arrays and tables. */
class PythonInteropCheck extends InteropCheck {
    private static final Job DATASET = python("lake/tables/t", "arrow_dataset.py");
    private static final String DATASET_KEYS = """
            lake/tables/t/
            lake/tables/t/day=0/ lake/tables/t/day=0/part-0.parquet
            lake/tables/t/day=1/ lake/tables/t/day=1/part-0.parquet""";

    private static Job python(String folder, String program) {
        return Job.locking(folder + "/", "$TOOLS/dask/bin/python $JOBS/" + program + " s3://${ROOT}" + folder);
    }

    @OnEveryStore
    void deltalake(DirectStore.Kind kind) {
        Path folder = Scratch.folder();
        String append = "eval \"$(fencegate s3-credentials)\"; python $JOBS/delta_append.py s3://${ROOT}events ";
        try (S3Rig rig = new S3Rig(kind)) {
            shell(rig, folder, append + "0 1").succeed();
            // Both are held up at the same commit, so that they surely meet.
            Lease gate = rig.lock("events/_delta_log/00000000000000000001.json");
            List<Child> writers = List.of(shell(rig, folder, append + "1 20"), shell(rig, folder, append + "21 20"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> rig.api.get("/metrics").text().contains("fencegate_waiters 2"));

            gate.release();
            writers.forEach(Child::succeed);

            assertThat(shell(rig, folder, append + "0 0").succeed().strip())
                    .isEqualTo(
                            "version 40 " + IntStream.rangeClosed(0, 40).boxed().toList());
        }
    }

    @OnEveryStore
    void pyarrow(DirectStore.Kind kind) {
        check(kind, DATASET, "same rows: True", below("", "lake/ lake/tables/ " + DATASET_KEYS));
    }

    /** MinIO refuses this job with such a key, at its HeadBucket. */
    @OnEveryStore
    void pyarrowWithAKeyForOneNestedPrefix(DirectStore.Kind kind) {
        checkWithoutControl(kind, DATASET.withKeyFor("lake/tables/t/"), "same rows: True", below("", DATASET_KEYS));
    }

    @OnEveryStore
    void s3fsRemovesTheLockedFolder(DirectStore.Kind kind) {
        check(
                kind,
                Job.locking("big/", "$TOOLS/dask/bin/python $JOBS/s3fs_remove.py ${ROOT}big/"),
                "before: 1200\nafter: 0");
    }

    @OnEveryStore
    void s3fsAndPyarrowAreDeniedAnotherBucket(DirectStore.Kind kind) {
        check(kind, python("tables", "other_bucket.py").withKeyFor(""), """
                s3fs glob was denied
                s3fs info was denied
                pyarrow listing was denied
                pyarrow info was denied""");
    }

    @OnEveryStore
    void daskOverwritesTheLockedFolder(DirectStore.Kind kind) {
        check(kind, python("t", "dask_parquet.py"), "sum: 499500\nsum: 4950", "t/part.0.parquet", "t/part.1.parquet");
    }

    @OnEveryStore
    void zarrOverwritesTheLockedFolder(DirectStore.Kind kind) {
        check(kind, python("a", "zarr_array.py"), "sum: 499500\nsum: 19900", "a/c/0", "a/c/1", "a/zarr.json");
    }

    @OnEveryStore
    void polars(DirectStore.Kind kind) {
        check(
                kind,
                python("t", "polars_parquet.py"),
                "rows and sum: (10000010, 49999995000045)",
                "t/large.parquet",
                "t/small.parquet");
    }

    @OnEveryStore
    void pyiceberg(DirectStore.Kind kind) {
        check(
                kind,
                python("warehouse", "iceberg_table.py").withoutSizesOf(".*/metadata/.+"),
                "appended: [1, 2, 3, 4]\noverwritten: [1, 2, 3, 9]",
                below(
                        "warehouse/shop/orders/",
                        "data/00000-0-*.parquet ".repeat(4)
                                + "metadata/*-m0.avro metadata/snap-*-0-*.avro ".repeat(4) + """
                metadata/*-m1.avro
                metadata/00000-*.metadata.json metadata/00001-*.metadata.json
                metadata/00002-*.metadata.json metadata/00003-*.metadata.json"""));
    }
}
