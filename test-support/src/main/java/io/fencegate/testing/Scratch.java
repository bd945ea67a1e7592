package io.fencegate.testing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.Awaitility;

/** Temporary folders, free ports and the checkout. */
public final class Scratch {
    private static final int PORTS = 2500;

    /** Each JVM that runs tests has its own range, and Redis Cluster takes the ports 10,000 above. */
    private static final int FIRST_PORT =
            10_000 + PORTS * (Integer.parseInt(System.getProperty("fencegate.fork", "0")) % 4);

    private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();
    private static final Path ROOT = unchecked(() -> Files.createTempDirectory("fencegate-test"));

    static {
        // It only bounds a wait for something that will happen, and a busy machine can take long.
        Awaitility.setDefaultTimeout(Duration.ofMinutes(1));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            Child.killAll();
            delete(ROOT);
        }));
    }

    private Scratch() {}

    /** Removed when the JVM exits. */
    public static Path folder() {
        return unchecked(() -> Files.createTempDirectory(ROOT, ""));
    }

    /** Below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
    public static int port() {
        while (true) {
            int port = FIRST_PORT + ThreadLocalRandom.current().nextInt(PORTS);
            try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                if (GIVEN.add(port)) {
                    return port;
                }
            } catch (IOException taken) {
                GIVEN.add(port);
            }
        }
    }

    public static Path checkout() {
        return Path.of(requireNonNull(System.getProperty("fencegate.root"), "Run the tests through scripts/test"));
    }

    public static String unique(String prefix) {
        return prefix + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    public static <T> T unchecked(Callable<T> call) {
        try {
            return call.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void delete(Path folder) {
        File[] children = Files.isSymbolicLink(folder) ? null : folder.toFile().listFiles();
        for (File child : requireNonNullElse(children, new File[0])) {
            delete(child.toPath());
        }
        folder.toFile().delete();
    }
}
