/** The contract of a lease store: its commands and their replies. */
@NullMarked
package io.fencegate.locks.store;

import org.jspecify.annotations.NullMarked;
