/** The commands that talk to a running Fencegate. They use the Java client, and no class of the server. */
@NullMarked
package io.fencegate.cli.client;

import org.jspecify.annotations.NullMarked;
