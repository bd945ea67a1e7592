/** The lease rules in Java, and the stores that run them in this process. */
@NullMarked
package io.fencegate.locks.table;

import org.jspecify.annotations.NullMarked;
