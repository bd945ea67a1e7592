package io.fencegate.spring;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a call into keys, before the prefix is added. A bean of this type replaces the SpEL one. */
@FunctionalInterface
public interface LockKeyGenerator {
    /**
     * The keys to lock for this call, all at once. If this throws, or gives none, the call fails and the method does
     * not run.
     */
    List<String> keys(Locked annotation, Object target, Method method, @Nullable Object[] arguments);
}
