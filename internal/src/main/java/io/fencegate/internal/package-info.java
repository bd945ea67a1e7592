/** Helpers that the client and the server share. They are not public API, and may change in any release. */
@NullMarked
package io.fencegate.internal;

import org.jspecify.annotations.NullMarked;
