package io.fencegate.cli;

import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import io.fencegate.cli.client.CopyCommand;
import io.fencegate.cli.client.EditCommand;
import io.fencegate.cli.client.FileCommands;
import io.fencegate.cli.client.GetCommand;
import io.fencegate.cli.client.HistoryCommands;
import io.fencegate.cli.client.Job;
import io.fencegate.cli.client.OperatorCommands;
import io.fencegate.cli.client.PutCommand;
import io.fencegate.cli.client.RemoveCommand;
import io.fencegate.cli.client.RunCommand;
import io.fencegate.cli.client.S3CredentialsCommand;
import io.fencegate.cli.demo.DemoCommand;
import io.fencegate.cli.terminal.Durations;
import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.FencegateException;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point. Every foreseen failure is one line on standard error. */
@Command(
        name = "fencegate",
        description = "Locks, and files that refuse a write whose lock has passed to someone else.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        sortOptions = false,
        usageHelpWidth = 110)
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            ServerCommands.Serve.class,
            ServerCommands.LockService.class,
            ServerCommands.Gateway.class,
            RunCommand.class,
            S3CredentialsCommand.class,
            GetCommand.class,
            PutCommand.class,
            RemoveCommand.class,
            CopyCommand.Copy.class,
            CopyCommand.Move.class,
            FileCommands.ListFiles.class,
            EditCommand.class,
            FileCommands.Append.class,
            FileCommands.Patch.class,
            FileCommands.Increment.class,
            OperatorCommands.Locks.class,
            OperatorCommands.Revoke.class,
            OperatorCommands.Explain.class,
            HistoryCommands.History.class,
            HistoryCommands.Restore.class,
            CheckStorageCommand.class,
            KeyCommands.Create.class,
            KeyCommands.ListKeys.class,
            KeyCommands.Remove.class,
            DemoCommand.class);

    private static final java.util.logging.Logger CLIENT_LOG =
            java.util.logging.Logger.getLogger("io.fencegate.client");

    private Main() {}

    public static void main(String[] arguments) {
        // Commands report what the client would log, in their own words.
        CLIENT_LOG.setLevel(java.util.logging.Level.OFF);
        firstUndecodable(arguments).ifPresent(argument -> {
            Messages.report(
                    "The argument '" + argument
                            + "' has bytes that are not UTF-8, which Java cannot pass on. Convert it, as with iconv -f latin1.");
            System.exit(CommandLine.ExitCode.USAGE);
        });
        int code = execute(arguments);
        stopSelectors();
        System.exit(code);
    }

    /** A JVM that exits waits 300 ms for threads that are in a system call, and before Java 21 an HTTP client cannot be closed. */
    private static void stopSelectors() {
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("HttpClient-[0-9]+-SelectorManager"))
                .forEach(Thread::interrupt);
    }

    static int execute(String[] arguments) {
        // Inspecting a command loads the classes that it uses, so the others are left out where one is named.
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> arguments.length > 0 && nameOf(type).equals(arguments[0]))
                .toList();
        if (named.stream().anyMatch(Main::sendsJson)) {
            loadJsonAndTlsMeanwhile();
        }
        CommandLine program = new CommandLine(new Main());
        for (Class<?> type : named.isEmpty() ? COMMANDS : named) {
            program.addSubcommand(new CommandLine(type).setStopAtPositional(type == RunCommand.class));
        }
        CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
        completion
                .getCommandSpec()
                .usageMessage()
                .description("Print completion for bash and zsh: source <(fencegate completion)");
        program.addSubcommand("completion", completion)
                .registerConverter(Duration.class, Durations::parse)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((wrong, unused) -> usage(wrong))
                .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure));
        return program.execute(arguments);
    }

    private static boolean sendsJson(Class<?> command) {
        return command.getPackageName().equals(GetCommand.class.getPackageName()) && command != GetCommand.class;
    }

    /** They take as long to start as picocli does, and the JDK's HTTP client starts TLS even for plain HTTP. A failure shows again where they are used. */
    private static void loadJsonAndTlsMeanwhile() {
        Threads.named("start-up")
                .newThread(new FutureTask<>(() -> List.of(Json.text(Map.of()), SSLContext.getDefault())))
                .start();
    }

    /** The JVM has replaced such bytes with U+FFFD. Only the raw command line tells them from a real one. */
    private static Optional<String> firstUndecodable(String[] arguments) {
        return Stream.of(arguments)
                .filter(argument -> argument.indexOf('\uFFFD') >= 0)
                .findFirst()
                .filter(suspect -> {
                    try {
                        Files.readString(Path.of("/proc/self/cmdline"));
                        return false;
                    } catch (IOException notUtf8) {
                        return true;
                    }
                });
    }

    private static String nameOf(Class<?> command) {
        return requireNonNull(command.getAnnotation(Command.class)).name();
    }

    private static int usage(ParameterException wrong) {
        Messages.report(wrong.getMessage() + " (see '"
                + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help')");
        return CommandLine.ExitCode.USAGE;
    }

    private static int failed(Exception failure) throws Exception {
        Messages.report(Explanations.of(failure).orElseThrow(() -> failure));
        return exitCodeOf(failure);
    }

    /** From sysexits.h. */
    private static int exitCodeOf(Exception failure) {
        if (failure instanceof FencegateException refused) {
            return switch (refused.code()) {
                case UNAVAILABLE -> 69;
                case OUTCOME_UNKNOWN -> 74;
                case LOCK_HELD -> 75;
                case LEASE_ENDED, STALE_TOKEN -> 76;
                default -> 1;
            };
        }
        return failure instanceof Job.NotRunnable command
                ? command.exitCode
                : failure instanceof IllegalArgumentException ? CommandLine.ExitCode.USAGE : 1;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"fencegate " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
