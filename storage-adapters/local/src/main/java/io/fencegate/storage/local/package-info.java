/** Fenced files in a local folder that one process owns. */
@NullMarked
package io.fencegate.storage.local;

import org.jspecify.annotations.NullMarked;
