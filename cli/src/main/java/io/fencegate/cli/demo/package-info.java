/** The paused-client story, run for real. */
@NullMarked
package io.fencegate.cli.demo;

import org.jspecify.annotations.NullMarked;
