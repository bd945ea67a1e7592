package io.fencegate.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/** {@link Locked} on exactly one key. */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Locked(single = true)
public @interface KeyLocked {
    @AliasFor(annotation = Locked.class, attribute = "key")
    String value();

    @AliasFor(annotation = Locked.class)
    String prefix() default "";

    @AliasFor(annotation = Locked.class)
    String ttl() default "";

    @AliasFor(annotation = Locked.class)
    String waitUpTo() default "";

    @AliasFor(annotation = Locked.class)
    Locked.WhenBusy whenBusy() default Locked.WhenBusy.THROW;

    @AliasFor(annotation = Locked.class)
    String fallback() default "";
}
