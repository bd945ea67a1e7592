/** Text as people type and read it. */
@NullMarked
package io.fencegate.cli.terminal;

import org.jspecify.annotations.NullMarked;
