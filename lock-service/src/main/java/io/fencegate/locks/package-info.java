/** The lock service: leases, fair waiting and the watchdog, over any {@link io.fencegate.locks.store.LeaseStore}. */
@NullMarked
package io.fencegate.locks;

import org.jspecify.annotations.NullMarked;
