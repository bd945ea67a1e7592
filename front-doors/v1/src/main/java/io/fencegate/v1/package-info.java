/** The HTTP API under {@code /v1}, which {@code docs/api.md} describes. */
@NullMarked
package io.fencegate.v1;

import org.jspecify.annotations.NullMarked;
