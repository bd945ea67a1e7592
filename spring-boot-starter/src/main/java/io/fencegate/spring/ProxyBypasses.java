package io.fencegate.spring;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Fails the start if a bean calls one of its own {@link Locked} methods, which would run without the lock. */
final class ProxyBypasses {
    private final Class<?> beanClass;

    /** By the signature of each declaration, the method that a call of it runs. */
    private final Map<String, Method> locked = new HashMap<>();

    private ProxyBypasses(Class<?> beanClass) {
        this.beanClass = beanClass;
        for (Method declared : ReflectionUtils.getAllDeclaredMethods(beanClass)) {
            Method actual = AopUtils.getMostSpecificMethod(declared, beanClass);
            if (LockedMethod.isLocked(actual)) {
                locked.put(SelfCalls.signature(declared), actual);
            }
        }
    }

    static void requireNone(Class<?> beanClass) {
        ProxyBypasses bean = new ProxyBypasses(beanClass);
        Stream.concat(
                        Stream.<Class<?>>iterate(
                                beanClass, type -> type != null && type != Object.class, Class::getSuperclass),
                        ClassUtils.getAllInterfacesForClassAsSet(beanClass).stream())
                .forEach(type -> {
                    bean.check(type, false);
                    Stream.of(type.getNestMembers())
                            .filter(member -> type.equals(member.getEnclosingClass()))
                            .forEach(member -> bean.check(member, true));
                });
    }

    private void check(Class<?> type, boolean inner) {
        for (SelfCalls.Call call : SelfCalls.in(type, inner)) {
            Method callee = locked.get(call.callee());
            if (callee != null && (inner || !isCovered(locked.get(call.caller()), callee, type))) {
                throw new IllegalStateException(
                        "%s.%s calls the @Locked method %s.%s on the same object. That bypasses Spring's proxy, so it would run without its lock. Move the method to another bean, or call it on an injected @Lazy reference to this one."
                                .formatted(
                                        ClassUtils.getShortName(type),
                                        call.caller().replaceFirst("^lambda\\$(.*?)\\$.*|\\(.*", "$1"),
                                        beanClass.getSimpleName(),
                                        callee.getName()));
            }
        }
    }

    /** Whether the caller surely holds the callee's lock: it is an override calling {@code super}, or has the same fixed keys. */
    private static boolean isCovered(@Nullable Method caller, Method callee, Class<?> type) {
        if (caller == null) {
            return false;
        }
        Locked own = requireNonNull(AnnotatedElementUtils.findMergedAnnotation(caller, Locked.class));
        boolean fixedKeys = own.key().length > 0 && Stream.of(own.key()).allMatch(key -> key.matches("'[^']*'"));
        boolean overrides = type.getSuperclass() != null
                && ReflectionUtils.findMethod(type.getSuperclass(), callee.getName(), callee.getParameterTypes())
                        != null;
        return (caller.equals(callee) && (overrides || own.key().length == 0))
                || (fixedKeys && own.equals(AnnotatedElementUtils.findMergedAnnotation(callee, Locked.class)));
    }
}
