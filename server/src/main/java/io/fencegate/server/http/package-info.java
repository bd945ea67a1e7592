/** What every request passes through on its way to a front door, and the pages that need no key. */
@NullMarked
package io.fencegate.server.http;

import org.jspecify.annotations.NullMarked;
