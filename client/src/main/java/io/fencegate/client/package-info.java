/** The Java client. Start at {@link io.fencegate.client.Fencegate}. */
@NullMarked
package io.fencegate.client;

import org.jspecify.annotations.NullMarked;
