package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Intent;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.local.LocalStore;
import io.fencegate.testing.Scratch;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What keeps intents from piling up. The explorer covers their safety. */
class IntentsTest {
    private final Set<Intent> recorded = new LinkedHashSet<>();
    private final List<Runnable> background = new ArrayList<>();

    @AutoClose
    private final FileStore store = LocalStore.open(Scratch.folder());

    private static <T> T played(Class<T> type, InvocationHandler answers) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
    }

    private Intents on(FileStore files) {
        Leases leases = played(Leases.class, (proxy, method, arguments) -> switch (method.getName()) {
            case "recordIntent" -> recorded.add((Intent) arguments[1]);
            case "clearIntents" -> recorded.removeAll((List<?>) arguments[0]);
            case "endedIntents" -> new Intent.Listing(List.copyOf(recorded), null);
            default -> throw new AssertionError(method);
        });
        return new Intents(files, leases, "root", Secrets::random, background::add);
    }

    @Test
    void writesDoNotOutrunTheClearing() {
        Intents intents = on(store);

        for (int i = 0; i < 2000; i++) {
            intents.commit(new Token(1, "secret"), new FilePath("t/a"), new StagedChange<>(() -> true, () -> {}));
        }

        assertThat(recorded).hasSize(500);
        assertThat(background).hasSize(1);
        background.get(0).run();
        assertThat(recorded).isEmpty();
    }

    @Test
    void aPathThatCannotBeSettledKeepsItsIntentAndHoldsNoOtherUp() {
        Intent stuck = new Intent("t/a", 1, "root", "i");
        recorded.addAll(List.of(stuck, new Intent("t/b", 1, "root", "j")));
        FileStore failing = played(FileStore.class, (proxy, method, arguments) -> {
            if (arguments[0].equals(new FilePath(stuck.path()))) {
                throw UNAVAILABLE.because("throttled");
            }
            return method.invoke(store, arguments);
        });

        on(failing).settleAll();

        assertThat(recorded).containsExactly(stuck);
    }
}
