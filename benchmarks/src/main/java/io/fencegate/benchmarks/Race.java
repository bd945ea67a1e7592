package io.fencegate.benchmarks;

import io.fencegate.testing.Scratch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Runs contenders in turn, round after round, so that a drifting machine treats them alike. */
final class Race {
    static final Duration WARM_UP = Duration.ofSeconds(Long.getLong("warmUp", 25));
    static final Duration ROUND = Duration.ofSeconds(Long.getLong("round", 2));
    private static final int ROUNDS = 3;

    /** The rate is the median of the rounds; the latencies are over all of them. */
    record Result(String name, double perSecond, double medianMs, double p99Ms) {}

    private record Round(double perSecond, List<Long> nanos) {}

    private Race() {}

    static List<Result> run(int clients, Contender... contenders) {
        return run(clients, WARM_UP, ROUND, contenders);
    }

    /** Each client finishes the operation that it has begun, so a round of no length is one operation each. */
    static List<Result> run(int clients, Duration warmUp, Duration length, Contender... contenders) {
        Map<Contender, List<Round>> rounds = new LinkedHashMap<>();
        for (int round = 0; round <= ROUNDS; round++) {
            for (Contender contender : contenders) {
                rounds.computeIfAbsent(contender, first -> new ArrayList<>())
                        .add(round(contender, clients, round == 0 ? warmUp : length));
            }
        }
        List<Result> results = new ArrayList<>();
        rounds.forEach((contender, all) -> {
            contender
                    .check()
                    .accept(all.stream()
                            .mapToLong(round -> round.nanos().size())
                            .sum());
            List<Round> counted = all.subList(1, all.size());
            long[] nanos = counted.stream()
                    .flatMap(round -> round.nanos().stream())
                    .mapToLong(Long::longValue)
                    .sorted()
                    .toArray();
            double[] rates =
                    counted.stream().mapToDouble(Round::perSecond).sorted().toArray();
            results.add(new Result(
                    contender.name(),
                    rates[rates.length / 2],
                    nanos[nanos.length / 2] / 1e6,
                    nanos[(int) (nanos.length * 0.99)] / 1e6));
        });
        return results;
    }

    private static Round round(Contender contender, int clients, Duration length) {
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
        return new Round(nanos.size() * 1e9 / (System.nanoTime() - start), nanos);
    }
}
