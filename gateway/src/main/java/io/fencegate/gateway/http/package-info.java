/** The gateway's HTTP routes. */
@NullMarked
package io.fencegate.gateway.http;

import org.jspecify.annotations.NullMarked;
