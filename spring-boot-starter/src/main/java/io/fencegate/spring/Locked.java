package io.fencegate.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method under a lock. The lock is taken before a transaction begins and released after it ends. It
 * covers the work of an {@code @Async} method, and lasts until a returned {@code CompletionStage} completes.
 *
 * <p>If the lock is lost, a transaction rolls back in place of its commit, and the caller gets a {@link
 * io.fencegate.client.LeaseLostException}. A call from the same object would bypass the lock, so it fails the start.
 *
 * <p>Times are written as {@code 30s} or {@code 5m}, may use {@code ${…}} placeholders, and default to the {@code
 * fencegate.lock.*} properties. The annotation can be put on annotations of your own.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Locked {
    /** What to do if the lock is not granted within the wait. */
    enum WhenBusy {
        /** Throw {@link io.fencegate.client.LockBusyException}, or call the {@link #fallback} if there is one. A call by the scheduler is skipped. */
        THROW,
        /** Return at once: with nothing, null, false, an empty Optional or a completed future. */
        SKIP
    }

    /** The same as {@link #key}. */
    @AliasFor("key")
    String[] value() default {};

    /**
     * SpEL expressions over {@code #p0}, {@code #a0}, parameter names, {@code @beans} and {@code executionPath}, which
     * is the class and method name and the default. A collection or array gives a key for each element. All are locked
     * at once. A null or empty key is an error.
     */
    @AliasFor("value")
    String[] key() default {};

    /** Plain text in front of each key, such as {@code accounts/}. */
    String prefix() default "";

    /** Whether exactly one key is expected. */
    boolean single() default false;

    /** Whether each key names a folder, with everything below it. Without this, a key may not end in a slash. */
    boolean folder() default false;

    /** Whether other shared calls may hold the keys too. The method can then read files, but not change them. */
    boolean shared() default false;

    /** If not empty, a number: up to that many calls hold each key at once. They can read files, but not change them. */
    String permits() default "";

    /** How long the lock outlives a crash. */
    String ttl() default "";

    /** How long to wait for the lock, first come first served. */
    String waitUpTo() default "";

    /** How often the lease is renewed. A third of the TTL by default, and never if {@code 0s}. */
    String refresh() default "";

    /** After a success, the first key stays blocked until this long after the call began, so that a scheduled method runs once across instances. */
    String keepFor() default "";

    /** What to do if the lock is not granted within the wait. */
    WhenBusy whenBusy() default WhenBusy.THROW;

    /** A method of the same bean, with the same parameters and return type, to call when the lock is busy. */
    String fallback() default "";

    /** The name of the {@link LockProvider} bean, if not the primary one. */
    String provider() default "";
}
