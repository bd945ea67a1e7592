package io.fencegate.testing;

import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** Starts servers through Testcontainers, where a Docker engine runs. */
final class Containers {
    static final boolean AVAILABLE =
            dockerRuns() && DockerClientFactory.instance().isDockerAvailable();

    private Containers() {}

    /** The same question as scripts/test asks, and much quicker than Testcontainers' own search. */
    private static boolean dockerRuns() {
        try (Child docker = Child.start("sh", "-c", "docker info")) {
            return docker.exitCode() == 0;
        }
    }

    /** Gives {@code host:port}. Testcontainers removes the container when the JVM exits. */
    static String start(GenericContainer<?> container, int port) {
        container.withExposedPorts(port).start();
        return container.getHost() + ":" + container.getMappedPort(port);
    }
}
