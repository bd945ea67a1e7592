package io.fencegate.spring;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.scheduling.support.ScheduledMethodRunnable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A method and its annotation, checked once. What could let work run outside the lock fails here, at start-up. */
final class LockedMethod {
    /** Types whose work happens after the method has returned, with no end that could release the lock. */
    private static final Set<String> LAZY = Set.of(
            "org.reactivestreams.Publisher",
            "java.util.concurrent.Flow$Publisher",
            "java.util.concurrent.Callable",
            "java.util.stream.BaseStream",
            "kotlinx.coroutines.flow.Flow",
            "kotlinx.coroutines.Deferred",
            "io.smallrye.mutiny.Uni",
            "io.reactivex.rxjava3.core.ObservableSource",
            "io.reactivex.rxjava3.core.SingleSource",
            "io.reactivex.rxjava3.core.MaybeSource",
            "io.reactivex.rxjava3.core.CompletableSource");

    private static final Pattern LAZY_WEB = Pattern.compile(
            "org\\.springframework\\.web\\..*(DeferredResult|WebAsyncTask|Emitter|StreamingResponseBody)");

    final Method method;
    final Locked annotation;
    final @Nullable Method fallback;
    final boolean transactional;
    private final boolean async;
    private final String prefix;
    private final LockProvider.Request terms;

    LockedMethod(
            Method method, Class<?> beanClass, FencegateProperties.Lock defaults, UnaryOperator<String> placeholders) {
        this.method = method;
        this.annotation = requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method, Locked.class));
        this.prefix = defaults.prefix() + placeholders.apply(annotation.prefix());
        Function<String, Optional<Duration>> time = text -> Optional.of(placeholders.apply(text))
                .filter(value -> !value.isEmpty())
                .map(this::duration);
        String permits = placeholders.apply(annotation.permits()).strip();
        require(
                permits.matches("([1-9][0-9]{0,2}|1000)?"),
                "has the permits '" + permits + "'. Give a number from 1 to 1000");
        require(permits.isEmpty() || !annotation.shared(), "is both shared and has permits");
        LeaseMode mode =
                annotation.shared() ? LeaseMode.SHARED : permits.isEmpty() ? LeaseMode.EXCLUSIVE : LeaseMode.SEMAPHORE;
        this.terms = new LockProvider.Request(
                List.of(),
                time.apply(annotation.ttl()).orElse(defaults.ttl()),
                time.apply(annotation.waitUpTo()).orElse(defaults.waitUpTo()),
                time.apply(annotation.refresh()).orElse(defaults.refresh()),
                time.apply(annotation.keepFor()).orElse(Duration.ZERO),
                mode,
                permits.isEmpty() ? 0 : Integer.parseInt(permits));
        this.fallback = annotation.fallback().isEmpty() ? null : findFallback(beanClass);
        this.transactional = Stream.of(
                        "org.springframework.transaction.annotation.Transactional", "jakarta.transaction.Transactional")
                .anyMatch(type -> has(method, type) || has(beanClass, type));
        this.async = AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(beanClass, Async.class);
        check();
    }

    private static boolean has(AnnotatedElement element, String annotationType) {
        return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .isPresent(annotationType);
    }

    static boolean canBeIntercepted(Method method) {
        return (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0;
    }

    /** For a fallback that the proxy cannot reach, and on which Spring's annotations would be ignored. */
    void requirePlainFallback(Method unreachable) {
        String advised =
                "org\\.springframework\\.(security|transaction)\\..*|jakarta\\.(annotation\\.security|transaction)\\..*";
        require(
                MergedAnnotations.from(unreachable).stream()
                        .noneMatch(found -> found.getType().getName().matches(advised)),
                "has a fallback with a security or transaction annotation, which Spring cannot intercept. Make it a public method of the bean's interface or class");
    }

    /** Every instance's scheduler fires, and those that come second have nobody to tell. */
    boolean isCalledByScheduler() {
        boolean scheduled = AnnotatedElementUtils.hasAnnotation(method, Scheduled.class)
                || AnnotatedElementUtils.hasAnnotation(method, Schedules.class);
        return scheduled
                && (async
                        || StackWalker.getInstance()
                                .walk(frames -> frames.anyMatch(frame ->
                                        frame.getClassName().equals(ScheduledMethodRunnable.class.getName()))));
    }

    static boolean isLocked(Method method) {
        return AnnotatedElementUtils.hasAnnotation(method, Locked.class);
    }

    private Duration duration(String text) {
        require(
                text.equals("0") || !text.matches("[0-9]+"),
                "has the time '" + text + "' without a unit. Write it as 30s or 500ms");
        return DurationStyle.detectAndParse(text);
    }

    private Method findFallback(Class<?> beanClass) {
        Method found = ReflectionUtils.findMethod(beanClass, annotation.fallback(), method.getParameterTypes());
        require(
                found != null && ClassUtils.isAssignable(method.getReturnType(), found.getReturnType()),
                "names the fallback '" + annotation.fallback()
                        + "', but the bean has no such method with the same parameters and return type");
        require(annotation.whenBusy() != Locked.WhenBusy.SKIP, "has both SKIP and a fallback");
        if (!canBeIntercepted(requireNonNull(found))) {
            requirePlainFallback(found);
        }
        ReflectionUtils.makeAccessible(found);
        return found;
    }

    private void check() {
        Class<?> result = method.getReturnType();
        require(canBeIntercepted(method), "is private, static or final, so Spring cannot intercept it");
        require(
                MergedAnnotations.from(method).stream(Locked.class).count() <= 1,
                "has more than one lock annotation. Give one annotation all the keys");
        boolean suspends = Stream.of(method.getParameterTypes())
                .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"));
        require(
                !suspends && !isLazy(result),
                "returns " + result.getSimpleName()
                        + ", whose work would run after the lock is released. Return a CompletableFuture or a plain value");
        boolean future = Future.class.isAssignableFrom(result) || CompletionStage.class.isAssignableFrom(result);
        require(
                !future
                        || result == CompletableFuture.class
                        || result == CompletionStage.class
                        || (result == Future.class && async),
                "returns a " + result.getSimpleName()
                        + ", which does not tell when its work ends. Return a CompletableFuture");
        require(
                annotation.whenBusy() != Locked.WhenBusy.SKIP
                        || !result.isPrimitive()
                        || result == void.class
                        || result == boolean.class,
                "cannot be skipped, because it must return a " + result + ". Give it a fallback");
    }

    private static boolean isLazy(@Nullable Class<?> type) {
        return type != null
                && (LAZY.contains(type.getName())
                        || LAZY_WEB.matcher(type.getName()).matches()
                        || isLazy(type.getSuperclass())
                        || Stream.of(type.getInterfaces()).anyMatch(LockedMethod::isLazy));
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(this + " " + otherwise + ".");
        }
    }

    /** Checks the keys here, so that a replaced generator is held to the same rules. */
    List<LockName> names(List<String> keys) {
        if (keys.isEmpty() || (annotation.single() && keys.size() > 1)) {
            throw new IllegalArgumentException(this + " has " + keys.size() + " keys, but needs "
                    + (annotation.single() ? "exactly one." : "at least one."));
        }
        return keys.stream().map(this::name).distinct().toList();
    }

    private LockName name(@Nullable String key) {
        if (key == null || key.isBlank() || (key.endsWith("/") && !annotation.folder())) {
            throw new IllegalArgumentException(
                    this + " has a key that is empty or ends in a slash. To lock a whole folder, set folder = true.");
        }
        try {
            return new LockName(prefix + key + (annotation.folder() && !key.endsWith("/") ? "/" : ""));
        } catch (ProblemException e) {
            throw new IllegalArgumentException(this + " has a key that is no lock name: " + e.getMessage(), e);
        }
    }

    LockProvider.Request request(List<String> names) {
        return new LockProvider.Request(
                names, terms.ttl(), terms.waitUpTo(), terms.refresh(), terms.keepFor(), terms.mode(), terms.permits());
    }

    /** What a skipped call returns. */
    @SuppressWarnings("FutureReturnValueIgnored") // it goes to the method's caller
    @Nullable
    Object nothing() {
        Class<?> result = method.getReturnType();
        if (result == boolean.class || result == Boolean.class) {
            return false;
        }
        if (result == Future.class || CompletionStage.class.isAssignableFrom(result)) {
            return CompletableFuture.completedFuture(null);
        }
        return result == Optional.class ? Optional.empty() : null;
    }

    @Override
    public String toString() {
        return "The @Locked method " + method.getDeclaringClass().getSimpleName() + "." + method.getName();
    }
}
