/** What people are shown of leases, waiters and events. It changes nothing, and shows a caller only what it may see. */
@NullMarked
package io.fencegate.locks.view;

import org.jspecify.annotations.NullMarked;
