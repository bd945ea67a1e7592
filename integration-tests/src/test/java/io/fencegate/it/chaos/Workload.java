package io.fencegate.it.chaos;

import io.fencegate.internal.Threads;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Door;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adds unique items to shared files under short leases, through both front doors, and logs what it was told as {@code OUTCOME FILE ITEM}.
 *
 * @param control if not null, the store to read and write directly, under the same locks
 */
record Workload(List<Api> lockServices, List<Api> gateways, DirectStore control, Consumer<String> log) {
    static final long TTL_MS = 500;

    private static final int FILES = 6;
    private static final int THREADS = 4;

    /** A client process. Arguments: its name, lock services, gateways, and for the control run the store. */
    public static void main(String[] arguments) {
        Function<String, List<Api>> apis = urls -> Stream.of(urls.split(",", -1))
                .map(url -> new Api(URI.create(url)))
                .toList();
        DirectStore control = arguments.length > 3 ? DirectStore.at(arguments[3], arguments[4]) : null;
        Workload workload =
                new Workload(apis.apply(arguments[1]), apis.apply(arguments[2]), control, System.out::println);
        workload.start(arguments[0], () -> true);
        if (control == null) {
            workload.compactForever(new Random(arguments[0].hashCode()));
        }
    }

    private void compactForever(Random random) {
        while (true) {
            try {
                new Compactor(any(lockServices, random), any(gateways, random), anyDoor(random), log).compact();
            } catch (RuntimeException failed) {
                Threads.sleep(Duration.ofMillis(20));
            }
        }
    }

    List<Thread> start(String client, BooleanSupplier goOn) {
        List<Thread> threads = IntStream.range(0, THREADS)
                .mapToObj(i -> new Thread(() -> run(client + "." + i, goOn)))
                .toList();
        threads.forEach(Thread::start);
        return threads;
    }

    private void run(String name, BooleanSupplier goOn) {
        Random random = new Random(name.hashCode());
        for (int serial = 0; goOn.getAsBoolean(); serial++) {
            // Fresh files every ten seconds keep them small.
            String file = "ledger-" + System.currentTimeMillis() / 10_000 + "-" + random.nextInt(FILES);
            try {
                if (control == null && random.nextInt(4) == 0) {
                    append(file, name + "." + serial, random);
                } else {
                    update(file, name + "." + serial, random);
                }
            } catch (RuntimeException unreachable) {
                Threads.sleep(Duration.ofMillis(20));
            }
        }
    }

    private static Api any(List<Api> apis, Random random) {
        return apis.get(random.nextInt(apis.size()));
    }

    private static Door anyDoor(Random random) {
        return random.nextBoolean() ? Door.V1 : Door.S3;
    }

    /** The write has no If-Match: only the fence protects it. */
    private void update(String file, String item, Random random) {
        Api locks = any(lockServices, random);
        Api gateway = any(gateways, random);
        Api.Answer lease = locks.acquire(file, TTL_MS, 1000);
        if (lease.status() != 201) {
            throw new IllegalStateException(lease.outcome());
        }
        String token = lease.json().get("token").asText();
        try {
            Door.Holder files = control != null ? null : anyDoor(random).open(gateway, token);
            Optional<List<String>> items =
                    Ledger.read(control != null ? control.text(file).orElse("") : textOf(files.send("GET", file, "")));
            if (items.isEmpty()) {
                log.accept("torn " + file + " " + item);
                return;
            }
            String next = Ledger.write(
                    Stream.concat(items.get().stream(), Stream.of(item)).toList());
            Threads.sleep(Duration.ofMillis(random.nextInt(10)));
            log.accept("sent " + file + " " + item);
            if (control != null) {
                control.write(file, next);
            }
            log.accept((control != null ? "acknowledged" : outcomeOf(files.send("PUT", file, next))) + " " + file + " "
                    + item);
        } finally {
            locks.release(token);
        }
    }

    /** Repeats an append whose outcome is unknown, through any gateway, with the same Idempotency-Key. */
    private void append(String file, String item, Random random) {
        log.accept("sent " + file + " " + item);
        for (int attempt = 0; attempt < 3; attempt++) {
            String outcome;
            try {
                outcome = outcomeOf(any(gateways, random)
                        .send("POST", Api.file(file) + "?append", Ledger.line(item), "Idempotency-Key", item));
            } catch (IllegalStateException noAnswer) {
                outcome = "unknown";
            }
            if (outcome.equals("acknowledged") || (outcome.equals("refused") && attempt == 0)) {
                log.accept(outcome + " " + file + " " + item);
                return;
            }
        }
    }

    private static String textOf(Api.Answer read) {
        if (read.status() != 200 && read.status() != 404) {
            throw new IllegalStateException(read.outcome());
        }
        return read.status() == 200 ? read.text() : "";
    }

    private static String outcomeOf(Api.Answer write) {
        return write.status() < 300 ? "acknowledged" : write.status() == 504 ? "unknown" : "refused";
    }
}
