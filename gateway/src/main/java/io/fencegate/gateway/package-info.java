/** Fenced reads and writes over a {@link io.fencegate.storage.FileStore}. */
@NullMarked
package io.fencegate.gateway;

import org.jspecify.annotations.NullMarked;
