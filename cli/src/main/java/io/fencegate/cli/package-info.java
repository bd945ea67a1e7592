/** The {@code fencegate} program: its entry point and the commands that run servers. */
@NullMarked
package io.fencegate.cli;

import org.jspecify.annotations.NullMarked;
