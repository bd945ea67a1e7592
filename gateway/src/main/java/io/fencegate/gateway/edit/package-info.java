/** Server-side edits: commands that the gateway applies to a file itself, many in one commit. */
@NullMarked
package io.fencegate.gateway.edit;

import org.jspecify.annotations.NullMarked;
