/** Bulkheads, circuit breakers and timers, as decorators around the stores and the lock service. */
@NullMarked
package io.fencegate.server.resilience;

import org.jspecify.annotations.NullMarked;
