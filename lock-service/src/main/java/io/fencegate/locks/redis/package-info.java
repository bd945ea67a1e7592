/** Leases in Redis: standalone, Sentinel or Cluster. The rules are in {@code leases.lua}. */
@NullMarked
package io.fencegate.locks.redis;

import org.jspecify.annotations.NullMarked;
