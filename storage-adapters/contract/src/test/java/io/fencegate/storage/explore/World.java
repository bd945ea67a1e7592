package io.fencegate.storage.explore;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * One state of the fake server. Millions of schedules pass through far fewer of these, so each exists once in a search
 * and remembers what has been worked out about it.
 */
final class World<W> {
    /** What a request leads to. */
    record Effect<W>(World<W> world, Object reply) {}

    final W value;
    final String version;

    private final Scenario<W> scenario;
    private final Map<W, World<W>> all;
    private final Set<Boolean> recovered = new HashSet<>(2);
    private Map<String, World<W>> ownSteps;

    private World(Scenario<W> scenario, Map<W, World<W>> all, W value) {
        this.scenario = scenario;
        this.all = all;
        this.value = value;
        this.version = scenario.versions(value);
    }

    static <W> World<W> first(Scenario<W> scenario, W value) {
        World<W> first = new World<>(scenario, new HashMap<>(), value);
        first.all.put(value, first);
        return first;
    }

    World<W> to(W next) {
        return next == value ? this : all.computeIfAbsent(next, key -> new World<>(scenario, all, next));
    }

    Effect<W> after(Port.Call<W> call) {
        Port.Effect<W> effect = call.effect().apply(value);
        return new Effect<>(to(effect.world()), effect.reply());
    }

    /** As {@link Scenario#ownSteps}. */
    Map<String, World<W>> ownSteps() {
        if (ownSteps == null) {
            Map<String, World<W>> steps = new LinkedHashMap<>();
            scenario.ownSteps(value).forEach((name, next) -> steps.put(name, to(next)));
            ownSteps = steps.isEmpty() ? Map.of() : steps;
        }
        return ownSteps;
    }

    /** True only the first time that it is asked with this argument. */
    boolean needsRecoveryCheck(boolean key) {
        return recovered.add(key);
    }
}
