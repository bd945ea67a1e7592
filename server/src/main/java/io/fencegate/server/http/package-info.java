/** What every request passes through: access control, bounds on slow clients, health and the rendering of errors. */
@NullMarked
package io.fencegate.server.http;

import org.jspecify.annotations.NullMarked;
