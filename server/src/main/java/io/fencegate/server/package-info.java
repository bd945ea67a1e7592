/** Puts the lock service and the gateway behind one HTTP server. {@link io.fencegate.server.FencegateServer} starts it. */
@NullMarked
package io.fencegate.server;

import org.jspecify.annotations.NullMarked;
