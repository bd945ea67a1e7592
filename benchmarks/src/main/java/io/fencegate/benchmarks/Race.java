package io.fencegate.benchmarks;

import io.fencegate.testing.Scratch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs contenders in turn, round after round, so that a drifting machine treats them alike. */
final class Race {
    static final Duration ROUND = Duration.ofSeconds(Long.getLong("round", 2));
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(Long.getLong("warmUp", 300));
    private static final int ROUNDS = Integer.getInteger("rounds", 5);

    /**
     * The rate is the median of the rounds; the latencies and the CPU time are over all of them.
     *
     * @param cpuMs for one operation, by program
     */
    record Result(String name, double perSecond, double medianMs, double p99Ms, Map<String, Double> cpuMs) {}

    private final Contender contender;
    private final int clients;
    private final List<Double> rates = new ArrayList<>();
    private final List<Long> latencies = new ArrayList<>();
    private final Map<String, Long> cpuNanos = new TreeMap<>();
    private long operations;

    private Race(Contender contender, int clients) {
        this.contender = contender;
        this.clients = clients;
    }

    static List<Result> run(int clients, Contender... contenders) {
        return run(clients, LONGEST_WARM_UP, ROUND, contenders);
    }

    /** Each client finishes the operation that it has begun, so a round of no length is one operation each. */
    static List<Result> run(int clients, Duration longestWarmUp, Duration round, Contender... contenders) {
        List<Race> lanes =
                Stream.of(contenders).map(each -> new Race(each, clients)).toList();
        lanes.forEach(lane -> lane.warmUp(Collections.min(List.of(longestWarmUp, LONGEST_WARM_UP)), round));
        // A store is still tidying up after one contender when the next begins, so none always follows the same one.
        List<Race> order = new ArrayList<>(lanes);
        Random random = new Random(1);
        for (int i = 0; i < ROUNDS; i++) {
            Collections.shuffle(order, random);
            order.forEach(lane -> lane.measure(round));
        }
        return lanes.stream().map(Race::result).toList();
    }

    /** Until the JIT compilers have run for less than a twentieth of the time, in five rounds in a row. */
    private void warmUp(Duration longest, Duration round) {
        long end = System.nanoTime() + longest.toNanos();
        int quietRounds = 0;
        do {
            long start = System.nanoTime();
            Duration before = Cpu.compiling();
            work(round);
            quietRounds =
                    Cpu.compiling().minus(before).toNanos() * 20 < System.nanoTime() - start ? quietRounds + 1 : 0;
        } while (quietRounds < 5 && System.nanoTime() - end < 0);
    }

    private void measure(Duration round) {
        Cpu.byProgram().forEach((program, nanos) -> cpuNanos.merge(program, -nanos, Long::sum));
        long start = System.nanoTime();
        List<Long> done = work(round);
        rates.add(done.size() * 1e9 / (System.nanoTime() - start));
        Cpu.byProgram().forEach((program, nanos) -> cpuNanos.merge(program, nanos, Long::sum));
        latencies.addAll(done);
    }

    /** Gives the nanoseconds that each operation took. */
    private List<Long> work(Duration length) {
        long start = System.nanoTime();
        List<CompletableFuture<List<Long>>> running = IntStream.range(0, clients)
                .mapToObj(client -> CompletableFuture.supplyAsync(
                        () -> Scratch.unchecked(() -> {
                            List<Long> nanos = new ArrayList<>();
                            do {
                                long began = System.nanoTime();
                                contender.operation().run(client);
                                nanos.add(System.nanoTime() - began);
                            } while (System.nanoTime() - start < length.toNanos());
                            return nanos;
                        }),
                        task -> new Thread(task).start()))
                .toList();
        List<Long> nanos =
                running.stream().flatMap(client -> client.join().stream()).toList();
        operations += nanos.size();
        return nanos;
    }

    private Result result() {
        contender.check().accept(operations);
        rates.sort(null);
        latencies.sort(null);
        Map<String, Double> cpuMs = new TreeMap<>();
        cpuNanos.forEach((program, nanos) -> cpuMs.put(program, nanos / 1e6 / latencies.size()));
        return new Result(
                contender.name(),
                rates.get(rates.size() / 2),
                latencies.get(latencies.size() / 2) / 1e6,
                latencies.get((int) (latencies.size() * 0.99)) / 1e6,
                cpuMs);
    }
}
