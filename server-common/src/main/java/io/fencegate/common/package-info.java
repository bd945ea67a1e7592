/** What the rules, the stores and the front doors of a server share. No client sees it. */
@NullMarked
package io.fencegate.common;

import org.jspecify.annotations.NullMarked;
