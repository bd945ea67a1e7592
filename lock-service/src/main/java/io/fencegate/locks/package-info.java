/** The lock service: leases, fair waiting and the sweeper, over any {@link io.fencegate.locks.store.LeaseStore}. */
@NullMarked
package io.fencegate.locks;

import org.jspecify.annotations.NullMarked;
