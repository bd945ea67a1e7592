/** Multipart uploads: parts that wait in the store, until one fenced write joins them. */
@NullMarked
package io.fencegate.gateway.multipart;

import org.jspecify.annotations.NullMarked;
