/** Small programs that use Fencegate. The tests run them all. */
@NullMarked
package io.fencegate.examples;

import org.jspecify.annotations.NullMarked;
