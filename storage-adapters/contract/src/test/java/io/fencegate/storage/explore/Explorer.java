package io.fencegate.storage.explore;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreContract;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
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
    private record State<W>(W world, List<Actor<W>> actors, List<Actor<W>> late, Promise promise, int faultsLeft) {}

    private record Trail<W>(State<W> state, Trail<W> before, String step) {
        String schedule() {
            return before == null ? "" : (before.before == null ? "" : before.schedule() + SEPARATOR) + step;
        }
    }

    private final Subject<W> subject;
    private final String scenario;
    private final Trail<W> start;
    private final Set<List<Object>> recovered = new HashSet<>();

    public Explorer(Subject<W> subject, boolean fileExists, int faults, List<Actor.Script> scripts) {
        this.subject = subject;
        this.scenario = (fileExists ? "a file, " : "no file, ") + faults + " faults, " + scripts;
        Port.Direct<W> setUp = new Port.Direct<>(subject.empty());
        if (fileExists) {
            store(setUp, "first")
                    .write(
                            Subject.PATH,
                            new Fence(0, "lease0", ""),
                            Actor.version("first@0", List.of()),
                            FileStoreContract.NO_CONDITIONS);
        }
        List<Actor<W>> actors = IntStream.range(0, scripts.size())
                .mapToObj(i -> new Actor<>("ABCD".substring(i, i + 1), subject, scripts.get(i), List.of()))
                .toList();
        this.start = new Trail<>(new State<>(setUp.world(), actors, List.of(), Promise.START, faults), null, "");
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
            steps(trail.state()).forEach((name, step) -> {
                Trail<W> next = take(trail, name, step);
                if (seen.add(next.state())) {
                    open.addLast(next);
                }
            });
            if (seen.size() > MAX_STATES) {
                throw new IllegalStateException("Too many states in " + scenario);
            }
        }
        return seen.size();
    }

    /** Follows one random schedule to its end. It tends to stay with one actor, so that others stall for long. */
    public void walk(Random random) {
        Trail<W> trail = start;
        for (Map<String, Supplier<State<W>>> steps = steps(trail.state());
                !steps.isEmpty();
                steps = steps(trail.state())) {
            List<String> names = List.copyOf(steps.keySet());
            String actor = trail.step().isEmpty() ? "A " : trail.step().substring(0, 2);
            String any = names.get(random.nextInt(names.size()));
            String name = random.nextInt(5) == 0
                    ? any
                    : names.stream()
                            .filter(step -> step.startsWith(actor))
                            .findFirst()
                            .orElse(any);
            trail = take(trail, name, steps.get(name));
        }
    }

    public void replay(String schedule) {
        Trail<W> trail = start;
        for (String name : schedule.split(SEPARATOR, -1)) {
            trail = take(trail, name, requireNonNull(steps(trail.state()).get(name), name));
        }
    }

    private Trail<W> take(Trail<W> trail, String name, Supplier<State<W>> step) {
        try {
            State<W> next = step.get();
            if (recovered.add(List.of(next.world(), next.promise().keyApplied()))) {
                requireRecovery(next);
            }
            return new Trail<>(next, trail, name);
        } catch (Promise.Broken broken) {
            throw new Violation(broken.getMessage(), scenario, new Trail<>(null, trail, name).schedule());
        }
    }

    private Map<String, Supplier<State<W>>> steps(State<W> state) {
        Map<String, Supplier<State<W>>> steps = new LinkedHashMap<>();
        for (Actor<W> actor : state.actors()) {
            Port.Call<W> call = actor.next;

            String name = actor.name + " " + call.name();
            Port.Effect<W> effect = call.effect().apply(state.world());
            steps.put(name, () -> answer(state, actor, effect, state.late(), 0));
            if (state.faultsLeft() == 0) {
                continue;
            }
            Function<W, Port.Effect<W>> silence = world -> new Port.Effect<>(world, Port.FAILURE);
            steps.put(
                    name + " loses its reply",
                    () -> answer(state, actor, silence.apply(effect.world()), state.late(), 1));
            if (call.mutates()) {
                List<Actor<W>> late =
                        Stream.concat(state.late().stream(), Stream.of(actor)).toList();
                steps.put(name + " is delayed", () -> answer(state, actor, silence.apply(state.world()), late, 1));
                for (Object no : List.of(Port.THROTTLED, Port.DENIED)) {
                    steps.put(
                            name + " is " + no,
                            () -> answer(state, actor, new Port.Effect<>(state.world(), no), state.late(), 1));
                }
            }
            if (call.mutates() && call.repeatable()) {
                steps.put(
                        name + " is sent twice",
                        () -> answer(state, actor, call.effect().apply(effect.world()), state.late(), 1));
            }
            if (call.slowStart() != null) {
                steps.put(
                        name + " runs slowly",
                        () -> answer(
                                state, actor, silence.apply(call.slowStart().apply(state.world())), state.late(), 1));
            }
        }
        for (Actor<W> sender : state.late()) {
            List<Actor<W>> rest =
                    state.late().stream().filter(other -> other != sender).toList();
            steps.put(
                    "late request " + state.late().indexOf(sender) + " (" + sender.name + " " + sender.next.name()
                            + ") arrives",
                    () -> moved(state, sender.next.effect().apply(state.world()).world(), rest));
        }
        subject.ownSteps(state.world())
                .forEach((name, world) -> steps.put(name, () -> moved(state, world, state.late())));
        return steps;
    }

    private State<W> moved(State<W> state, W world, List<Actor<W>> late) {
        Promise promise = state.promise().afterChange(subject.version(state.world()), subject.version(world));
        return new State<>(world, state.actors(), late, promise, state.faultsLeft());
    }

    private State<W> answer(State<W> state, Actor<W> actor, Port.Effect<W> effect, List<Actor<W>> late, int faults) {
        Actor<W> next = actor.after(effect.reply());
        Promise promise = moved(state, effect.world(), late).promise();
        for (Actor.Result result : next.results.subList(actor.results.size(), next.results.size())) {
            promise = promise.afterResult(result);
        }
        List<Actor<W>> actors = state.actors().stream()
                .map(other -> other == actor ? next : other)
                .filter(other -> other.next != null)
                .toList();
        return new State<>(effect.world(), actors, late, promise, state.faultsLeft() - faults);
    }

    /** Everyone has died here. A newer token must get on, and must find the edit key exactly if that edit applied. */
    private void requireRecovery(State<W> state) {
        Port.Direct<W> port = new Port.Direct<>(state.world());
        FileStore store = store(port, "newcomer");
        Fence fence = new Fence(99, "lease99", "");
        try {
            boolean hasKey = store.editKeys(Subject.PATH, fence).keys().contains(Actor.KEY);
            Promise settled = moved(state, port.world(), List.of()).promise();
            Promise.require(hasKey == settled.keyApplied(), "The edit keys", "disagree with the file");
            store.write(Subject.PATH, fence, Actor.version("newcomer@99", List.of()), FileStoreContract.NO_CONDITIONS);
        } catch (ProblemException e) {
            throw new Promise.Broken("The path is wedged: " + e.getMessage());
        }
        Promise.require(
                subject.version(port.world()).equals("newcomer@99"),
                "A newcomer's write",
                "was acknowledged but has not taken effect");
    }
}
