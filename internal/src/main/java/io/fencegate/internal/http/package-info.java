/** How one part of Fencegate calls another over HTTP. It is not public API. */
@NullMarked
package io.fencegate.internal.http;

import org.jspecify.annotations.NullMarked;
