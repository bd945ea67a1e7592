/** How the model is written as text, JSON and URLs. It is not public API, and may change in any release. */
@NullMarked
package io.fencegate.protocol.internal;

import org.jspecify.annotations.NullMarked;
