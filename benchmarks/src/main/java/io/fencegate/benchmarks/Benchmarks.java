package io.fencegate.benchmarks;

import static java.util.Objects.requireNonNull;

import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the named benchmarks, or all of them. */
public final class Benchmarks {
    private interface Benchmark {
        void run() throws IOException;
    }

    private Benchmarks() {}

    public static void main(String[] names) {
        try {
            run(List.of(names));
        } catch (IOException | RuntimeException e) {
            System.getLogger("benchmarks").log(System.Logger.Level.ERROR, "The run failed", e);
            System.exit(1);
        }
        // The servers' threads would keep the JVM alive.
        System.exit(0);
    }

    private static void run(List<String> names) throws IOException {
        Report report = new Report();
        FileBenchmarks files = new FileBenchmarks(report);
        LockBenchmarks locks = new LockBenchmarks(report);
        LockScaleBenchmarks scale = new LockScaleBenchmarks(report);
        Map<String, Benchmark> all = new LinkedHashMap<>();
        all.put("hot-file", files::hotFile);
        all.put("minio", files::ownFilesOnMinio);
        all.put("round-trips", new RoundTripBenchmarks(report)::run);
        all.put("large-file", files::largeFile);
        all.put("locks", locks::besidePeers);
        all.put("hdfs", files::ownFilesOnHdfs);
        all.put("s3-transfers", new S3EndpointBenchmarks(report)::transfers);
        all.put("s3-listing", new S3EndpointBenchmarks(report)::listing);
        all.put("commands", new CommandLineBenchmarks(report)::run);
        all.put("growth", files::growth);
        all.put("listing", files::listing);
        all.put("lease-stores", locks::leaseStores);
        all.put("waiters", scale::waiters);
        all.put("many-leases", scale::manyLeases);
        all.put("many-names", scale::manyNames);
        if (!all.keySet().containsAll(names)) {
            throw new IllegalArgumentException("The benchmarks are " + all.keySet());
        }
        for (String name : names.isEmpty() ? all.keySet() : names) {
            requireNonNull(all.get(name)).run();
        }
        report.saveChart(Scratch.checkout().resolve("benchmarks/target/benchmarks.svg"));
    }
}
