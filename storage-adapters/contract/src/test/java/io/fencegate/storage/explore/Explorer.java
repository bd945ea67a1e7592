package io.fencegate.storage.explore;

import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Schedules the storage requests of several actors in every order, or in seeded random ones.
 *
 * <p>An actor stalls by not being picked, and dies by never being picked again: the {@link Promise} is checked in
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
            World<W> world, List<Actor<W>> actors, List<Actor<W>> late, Promise promise, int faultsLeft) {}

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

    private final Subject<W> subject;
    private final String scenario;
    private final Trail<W> start;

    public Explorer(Subject<W> subject, boolean fileExists, int faults, List<Actor.Script> scripts) {
        this.subject = subject;
        this.scenario = (fileExists ? "a file, " : "no file, ") + faults + " faults, " + scripts;
        Port.Direct<W> setUp = new Port.Direct<>(subject.empty());
        if (fileExists) {
            store(setUp, "first")
                    .stageWrite(
                            Subject.PATH,
                            new Fence(0, "lease0", ""),
                            Actor.version("first@0", List.of()),
                            ChangeCondition.NONE)
                    .commit();
        }
        List<Actor<W>> actors = IntStream.range(0, scripts.size())
                .mapToObj(i -> new Actor<>("ABCD".substring(i, i + 1), subject, scripts.get(i), List.of()))
                .toList();
        this.start = new Trail<>(
                new State<>(World.first(subject, setUp.world()), actors, List.of(), Promise.START, faults),
                null,
                new Step<>("A ", "", null));
    }

    private FileStore store(Port<W> port, String name) {
        AtomicInteger ids = new AtomicInteger();
        return subject.store(port, () -> name + ids.incrementAndGet());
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
                throw new IllegalStateException("Too many states in " + scenario);
            }
        }

        return seen.size();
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
            if (next.world().needsRecoveryCheck(next.promise().keyApplied())) {
                requireRecovery(next);
            }
            return new Trail<>(next, trail, step);
        } catch (Promise.Broken broken) {
            throw new Violation(broken.getMessage(), scenario, new Trail<>(null, trail, step).schedule());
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
        Promise promise = state.promise().afterChange(state.world().version, world.version);
        return new State<>(world, state.actors(), late, promise, state.faultsLeft());
    }

    private State<W> answer(State<W> state, Actor<W> actor, World.Effect<W> effect, List<Actor<W>> late, int faults) {
        Actor<W> next = actor.after(effect.reply());
        Promise promise = state.promise().afterChange(state.world().version, effect.world().version);
        for (int i = actor.results.size(); i < next.results.size(); i++) {
            promise = promise.afterResult(next.results.get(i));
        }
        List<Actor<W>> actors = new ArrayList<>(state.actors());
        if (next.next == null) {
            actors.remove(actor);
        } else {
            actors.set(actors.indexOf(actor), next);
        }
        return new State<>(effect.world(), List.copyOf(actors), late, promise, state.faultsLeft() - faults);
    }

    /** Everyone has died here. A newer token must get on, and must find the edit key exactly if that edit applied. */
    private void requireRecovery(State<W> state) {
        Port.Direct<W> port = new Port.Direct<>(state.world().value);
        FileStore store = store(port, "newcomer");
        Fence fence = new Fence(99, "lease99", "");
        try {
            boolean hasKey = store.editKeys(Subject.PATH, fence).keys().contains(Actor.KEY);
            Promise settled = state.promise().afterChange(state.world().version, subject.version(port.world()));
            Promise.require(hasKey == settled.keyApplied(), "The edit keys", "disagree with the file");
            store.stageWrite(Subject.PATH, fence, Actor.version("newcomer@99", List.of()), ChangeCondition.NONE)
                    .commit();
        } catch (ProblemException e) {
            throw new Promise.Broken("The path is wedged: " + e.getMessage());
        }
        Promise.require(
                subject.version(port.world()).equals("newcomer@99"),
                "A newcomer's write",
                "was acknowledged but has not taken effect");
    }
}
