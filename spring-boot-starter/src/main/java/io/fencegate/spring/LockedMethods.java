package io.fencegate.spring;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the {@link LockedMethod} of a call, and checks all of them before the application starts. */
final class LockedMethods implements SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final FencegateProperties.Lock defaults;
    private final LockKeyGenerator keys;
    private final ConcurrentMap<MethodClassKey, LockedMethod> known = new ConcurrentHashMap<>();

    LockedMethods(ConfigurableListableBeanFactory beans, FencegateProperties.Lock defaults, LockKeyGenerator keys) {
        this.beans = beans;
        this.defaults = defaults;
        this.keys = keys;
    }

    LockedMethod of(Method method, Class<?> beanClass) {
        return known.computeIfAbsent(
                new MethodClassKey(method, beanClass),
                key -> new LockedMethod(
                        AopUtils.getMostSpecificMethod(method, beanClass),
                        beanClass,
                        defaults,
                        text -> requireNonNullElse(beans.resolveEmbeddedValue(text), "")));
    }

    LockKeyGenerator keys() {
        return keys;
    }

    LockProvider providerOf(LockedMethod method) {
        String name = method.annotation.provider();
        if (!name.isEmpty()) {
            return beans.getBean(name, LockProvider.class);
        }
        // Adding a provider for some annotations must not change the locks of the others.
        return beans.getBeanProvider(LockProvider.class)
                .getIfUnique(() -> beans.getBean("fencegateLockProvider", LockProvider.class));
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanDefinitionNames()) {
            Object singleton = beans.getSingleton(name);
            Class<?> type = singleton != null ? AopUtils.getTargetClass(singleton) : beans.getType(name, false);
            if (type != null && !type.getName().startsWith("org.springframework.")) {
                Class<?> beanClass = ClassUtils.getUserClass(type);
                List<Method> locked = new ArrayList<>();
                ReflectionUtils.doWithMethods(
                        beanClass, locked::add, ReflectionUtils.USER_DECLARED_METHODS.and(LockedMethod::isLocked));
                locked.forEach(method -> check(of(method, beanClass)));
                if (!locked.isEmpty()) {
                    ProxyBypasses.requireNone(beanClass);
                }
            }
        }
    }

    private void check(LockedMethod method) {
        providerOf(method);
        if (keys instanceof SpelKeyGenerator spel) {
            Stream.of(method.annotation.key()).forEach(spel::parse);
        }
    }
}
