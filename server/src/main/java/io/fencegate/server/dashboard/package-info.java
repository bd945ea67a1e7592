/** The dashboard. Its scripts are among the resources of this package; start reading at {@code main.js}. */
@NullMarked
package io.fencegate.server.dashboard;

import org.jspecify.annotations.NullMarked;
