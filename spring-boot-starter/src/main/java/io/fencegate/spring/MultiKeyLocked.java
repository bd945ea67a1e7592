package io.fencegate.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/** {@link Locked} on several keys, all or none. Their order does not matter and cannot cause a deadlock. */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Locked
public @interface MultiKeyLocked {
    /** As {@link Locked#key}. */
    @AliasFor(annotation = Locked.class, attribute = "key")
    String[] value();

    /** As {@link Locked#prefix}. */
    @AliasFor(annotation = Locked.class)
    String prefix() default "";

    /** As {@link Locked#shared}. */
    @AliasFor(annotation = Locked.class)
    boolean shared() default false;

    /** As {@link Locked#permits}. */
    @AliasFor(annotation = Locked.class)
    String permits() default "";

    /** As {@link Locked#ttl}. */
    @AliasFor(annotation = Locked.class)
    String ttl() default "";

    /** As {@link Locked#waitUpTo}. */
    @AliasFor(annotation = Locked.class)
    String waitUpTo() default "";

    /** As {@link Locked#whenBusy}. */
    @AliasFor(annotation = Locked.class)
    Locked.WhenBusy whenBusy() default Locked.WhenBusy.THROW;

    /** As {@link Locked#fallback}. */
    @AliasFor(annotation = Locked.class)
    String fallback() default "";
}
