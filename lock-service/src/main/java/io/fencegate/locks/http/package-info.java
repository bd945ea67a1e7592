/** The lock service's HTTP routes. */
@NullMarked
package io.fencegate.locks.http;

import org.jspecify.annotations.NullMarked;
