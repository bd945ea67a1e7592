/** Fencegate beside its peers, on the same servers. {@code scripts/benchmark} runs them. */
@NullMarked
package io.fencegate.benchmarks;

import org.jspecify.annotations.NullMarked;
