/** {@link io.fencegate.spring.Locked} and the beans behind it. */
@NullMarked
package io.fencegate.spring;

import org.jspecify.annotations.NullMarked;
