/** The values and messages that clients, gateways and lock services share. */
@NullMarked
package io.fencegate.protocol;

import org.jspecify.annotations.NullMarked;
