package io.fencegate.storage.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Schedules the storage requests of several actors in every order, or in seeded random ones.
 *
 * <p>An actor stalls by not being picked, and dies by never being picked again: the monitor is checked in
 * every state, and from every state of the store a newcomer must be able to carry on. Each request may also get no
 * answer, lose its reply, arrive late, run slowly, be throttled or denied, or be repeated by the client library.
 */
public final class Explorer<W> {
    private static final String SEPARATOR = "; ";
    private static final int MAX_STATES = 3_000_000;

    /** The promise broke. The schedule can be given to {@link #replay}. */
    public static final class Violation extends AssertionError {
        private static final long serialVersionUID = 1;
        public final String schedule;

        Violation(String reason, String scenario, String schedule) {
            super(reason + "\nScenario: " + scenario + "\nSchedule: " + schedule);
            this.schedule = schedule;
        }
    }

    /** A request in the network. The actor, as it was when it sent it, stands for the request. */
    private record State<W>(
            World<W> world, List<Actor<W>> actors, List<Actor<W>> late, Scenario.Monitor monitor, int faultsLeft) {}

    private record Trail<W>(State<W> state, Trail<W> before, Step<W> step) {
        String schedule() {
            return before == null ? "" : (before.before == null ? "" : before.schedule() + SEPARATOR) + step.name();
        }
    }

    /** Its name has two parts, which are joined only when someone asks. */
    private record Step<W>(String who, String what, Supplier<State<W>> next) {
        String name() {
            return who + what;
        }
    }

    private final Scenario<W> scenario;
    private final String title;
    private final Trail<W> start;

    public Explorer(Scenario<W> scenario, int faults) {
        this.scenario = scenario;
        this.title = scenario + ", " + faults + " faults";
        List<Scenario.Program<W>> programs = scenario.programs();
        List<Actor<W>> actors = IntStream.range(0, programs.size())
                .mapToObj(i -> new Actor<>("ABCD".substring(i, i + 1), programs.get(i), List.of()))
                .toList();
        this.start = new Trail<>(
                new State<>(World.first(scenario, scenario.start()), actors, List.of(), scenario.monitor(), faults),
                null,
                new Step<>("A ", "", null));
    }

    /** Visits every reachable state, shortest schedules first, and says how many there are. */
    public int exhaust() {
        Set<State<W>> seen = new HashSet<>(Set.of(start.state()));
        Deque<Trail<W>> open = new ArrayDeque<>(List.of(start));
        while (!open.isEmpty()) {
            Trail<W> trail = open.removeFirst();
            for (Step<W> step : steps(trail.state())) {
                Trail<W> next = take(trail, step);
                if (seen.add(next.state())) {
                    open.addLast(next);
                }
            }
            if (seen.size() > MAX_STATES) {
                throw new IllegalStateException("Too many states in " + title);
            }
        }

        return seen.size();
    }

    /** Exhausts the cases in parallel, prints their size, and gives the number of states. */
    public static <W> long exhaust(String what, Stream<Explorer<W>> cases) {
        List<Explorer<W>> all = cases.collect(Collectors.toCollection(ArrayList::new));
        // Each is let go of once it has run, with all its states.
        long total = IntStream.range(0, all.size())
                .parallel()
                .mapToLong(i -> all.set(i, null).exhaust())
                .sum();
        System.out.printf("%s: %d cases, %d states%n", what, all.size(), total);
        return total;
    }

    /** The scenario must break the promise in the given way, and the printed schedule must do so again. */
    public static <W> void assertCaught(String reason, Scenario<W> weakened, int faults) {
        Violation found = catchThrowableOfType(Violation.class, () -> new Explorer<>(weakened, faults).exhaust());
        assertThat(found).hasMessageContaining(reason);
        assertThatThrownBy(() -> new Explorer<>(weakened, faults).replay(found.schedule))
                .hasMessage(found.getMessage());
    }

    /** Follows one random schedule to its end. It tends to stay with one actor, so that others stall for long. */
    public void walk(Random random) {
        Trail<W> trail = start;
        for (List<Step<W>> steps = steps(trail.state()); !steps.isEmpty(); steps = steps(trail.state())) {
            String actor = trail.step().who().substring(0, 2);
            Step<W> any = steps.get(random.nextInt(steps.size()));
            trail = take(
                    trail,
                    random.nextInt(5) == 0
                            ? any
                            : steps.stream()
                                    .filter(step -> step.who().startsWith(actor))
                                    .findFirst()
                                    .orElse(any));
        }
    }

    public void replay(String schedule) {
        Trail<W> trail = start;
        for (String name : schedule.split(SEPARATOR, -1)) {
            trail = take(
                    trail,
                    steps(trail.state()).stream()
                            .filter(step -> step.name().equals(name))
                            .findFirst()
                            .orElseThrow(() -> new IllegalArgumentException(name)));
        }
    }

    private Trail<W> take(Trail<W> trail, Step<W> step) {
        try {
            State<W> next = step.next().get();
            if (next.world().needsRecoveryCheck(scenario.recoveryKey(next.monitor()))) {
                scenario.requireRecovery(next.world().value, next.monitor());
            }
            return new Trail<>(next, trail, step);
        } catch (Scenario.Broken broken) {
            throw new Violation(broken.getMessage(), title, new Trail<>(null, trail, step).schedule());
        }
    }

    private List<Step<W>> steps(State<W> state) {
        List<Step<W>> steps = new ArrayList<>();
        for (Actor<W> actor : state.actors()) {
            World.Effect<W> effect = state.world().after(actor.next);
            steps.add(new Step<>(actor.nextStep, "", () -> answer(state, actor, effect, state.late(), 0)));
            if (state.faultsLeft() > 0) {
                addFaults(state, actor, effect.world(), steps);
            }
        }
        for (Actor<W> sender : state.late()) {
            List<Actor<W>> rest =
                    state.late().stream().filter(other -> other != sender).toList();
            steps.add(new Step<>(
                    "late request " + state.late().indexOf(sender),
                    " (" + sender.nextStep + ") arrives",
                    () -> moved(state, state.world().after(sender.next).world(), rest)));
        }
        state.world()
                .ownSteps()
                .forEach((name, world) -> steps.add(new Step<>(name, "", () -> moved(state, world, state.late()))));
        return steps;
    }

    private void addFaults(State<W> state, Actor<W> actor, World<W> carriedOut, List<Step<W>> steps) {
        Port.Call<W> call = actor.next;
        World<W> world = state.world();
        BiConsumer<String, World.Effect<W>> fault = (what, effect) ->
                steps.add(new Step<>(actor.nextStep, what, () -> answer(state, actor, effect, state.late(), 1)));
        fault.accept(" loses its reply", new World.Effect<>(carriedOut, Port.FAILURE));
        if (call.mutates()) {
            List<Actor<W>> late =
                    Stream.concat(state.late().stream(), Stream.of(actor)).toList();
            steps.add(new Step<>(
                    actor.nextStep,
                    " is delayed",
                    () -> answer(state, actor, new World.Effect<>(world, Port.FAILURE), late, 1)));
            fault.accept(" is throttled", new World.Effect<>(world, Port.THROTTLED));
            fault.accept(" is denied", new World.Effect<>(world, Port.DENIED));
        }
        if (call.mutates() && call.repeatable()) {
            fault.accept(" is sent twice", carriedOut.after(call));
        }
        if (call.slowStart() != null) {
            fault.accept(
                    " runs slowly", new World.Effect<>(world.to(call.slowStart().apply(world.value)), Port.FAILURE));
        }
    }

    private State<W> moved(State<W> state, World<W> world, List<Actor<W>> late) {
        Scenario.Monitor monitor = state.monitor().afterChange(state.world().version, world.version);
        return new State<>(world, state.actors(), late, monitor, state.faultsLeft());
    }

    private State<W> answer(State<W> state, Actor<W> actor, World.Effect<W> effect, List<Actor<W>> late, int faults) {
        Actor<W> next = actor.after(effect.reply());
        Scenario.Monitor monitor = state.monitor().afterChange(state.world().version, effect.world().version);
        for (int i = actor.results.size(); i < next.results.size(); i++) {
            monitor = monitor.afterResult(next.results.get(i));
        }
        List<Actor<W>> actors = new ArrayList<>(state.actors());
        if (next.next == null) {
            actors.remove(actor);
        } else {
            actors.set(actors.indexOf(actor), next);
        }
        return new State<>(effect.world(), List.copyOf(actors), late, monitor, state.faultsLeft() - faults);
    }
}
