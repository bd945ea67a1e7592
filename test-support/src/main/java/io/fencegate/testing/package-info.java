/** Real servers for tests, and ways to make them fail. Everything listens on loopback only. */
@NullMarked
package io.fencegate.testing;

import org.jspecify.annotations.NullMarked;
