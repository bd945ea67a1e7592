package io.fencegate.cli.client;

import io.fencegate.protocol.SetupException;
import java.io.IOException;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** Passes signals on to a job, so that this process keeps the lease until the job has dealt with them. */
final class Signals {
    private static final Map<String, Integer> STOPPING = Map.of("HUP", 1, "INT", 2, "TERM", 15);

    private Signals() {}

    /** Tells {@code onStop} the number of each signal that means "stop", and gives the way to end forwarding. {@code sun.misc.Signal} is supported, but javac cannot be told not to warn of it. Hence the reflection. */
    static Runnable forwardTo(CompletableFuture<Process> job, IntConsumer onStop) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Method install = signalType.getMethod("handle", signalType, handlerType);
            var run =
                    MethodHandles.publicLookup().findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
            Map<Object, Object> earlier = new HashMap<>();
            for (String name : List.of("TERM", "HUP", "INT", "USR1")) {
                Runnable forward = () -> {
                    Optional.ofNullable(STOPPING.get(name)).ifPresent(onStop::accept);
                    forward(name, job.join());
                };
                Object signal = signalType.getConstructor(String.class).newInstance(name);
                earlier.put(
                        signal,
                        install.invoke(
                                null,
                                signal,
                                MethodHandleProxies.asInterfaceInstance(
                                        handlerType, MethodHandles.dropArguments(run.bindTo(forward), 0, signalType))));
            }
            return () -> earlier.forEach((signal, handler) -> restore(install, signal, handler));
        } catch (ReflectiveOperationException e) {
            throw new SetupException("This JVM cannot pass signals on", e);
        }
    }

    private static void restore(Method install, Object signal, Object handler) {
        try {
            install.invoke(null, signal, handler);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void forward(String name, Process job) {
        // The terminal sends Ctrl-C to the job as well, and many programs take a second one for "stop at once".
        if (!job.isAlive() || (name.equals("INT") && inTerminalsForeground())) {
            return;
        }
        try {
            new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + job.pid()).start();
        } catch (IOException e) {
            job.destroy();
        }
    }

    private static boolean inTerminalsForeground() {
        String stat = ProcessTree.procFile(ProcessHandle.current(), "stat");
        // After the name: state, parent, process group, session, terminal, and the terminal's foreground group.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        return stat.isEmpty() ? Boolean.getBoolean("fencegate.terminal") : fields[2].equals(fields[5]);
    }
}
